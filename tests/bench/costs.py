"""The cost model on real people's times: python -m tests.bench.costs"""

import numpy as np
from threadpoolctl import threadpool_limits

from tests import real_times

if __name__ == "__main__":
    threadpool_limits(1)
    for name in ("iwslt2019.csv", "toral2018.csv"):
        everybody = real_times.people(name)
        pairs = [(person, real_times.crowd_without(everybody, person)) for person in everybody]
        print(name, "predicted over actual after 40:", *(f"{real_times.total_ratio(*pair):.2f}" for pair in pairs))
        bare = np.mean([real_times.first_five_error(person, real_times.BARE_PRIOR) for person in everybody])
        crowd = np.mean([real_times.first_five_error(*pair) for pair in pairs])
        print(f"  error of log seconds on the first five: {bare:.2f} from 2 + n, {crowd:.2f} from the crowd")
