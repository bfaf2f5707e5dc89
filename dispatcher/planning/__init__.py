"""The method of Sperber et al. (2014). Arrays in, arrays out, no I/O."""
