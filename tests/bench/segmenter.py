"""The segmenter against HiGHS at a 1% gap, on 2,000 real words: python -m tests.bench.segmenter"""

from functools import partial

from dispatcher.planning import costs, segmenter
from dispatcher.services import preview
from tests import ilp
from tests.bench.measuring import earnings_drafts, median_seconds, timed

# The paper's 100 minutes for 17,800 words, in proportion.
WORDS, BUDGET_SECONDS = 2000, 674

if __name__ == "__main__":
    pieces, _ = preview.end_to_end(earnings_drafts(WORDS))
    problem = pieces.errors, costs.candidates(pieces, costs.PRIOR.grid()), BUDGET_SECONDS
    ours = median_seconds(partial(segmenter.within_budget, *problem), 200)
    print(f"segmenter: {ours * 1000:.2f} ms, utility {segmenter.within_budget(*problem).utility.sum():.2f}")
    for program in (ilp.as_path, ilp.as_packing):
        seconds, (utility, bound) = timed(partial(program, *problem))
        print(
            f"HiGHS {program.__name__}: {seconds:.1f} s, utility {utility:.2f} of {bound:.2f}, {seconds / ours:,.0f}x"
        )
