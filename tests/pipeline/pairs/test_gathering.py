import numpy as np

from clinseq.pipeline.pairs.gathering import chosen_joins, one_each

DOXYCYCLINE, ANTIBIOTIC, CEFEPIME, CT, SCAN = range(5)
PAIRS = np.array([(DOXYCYCLINE, ANTIBIOTIC), (ANTIBIOTIC, CEFEPIME), (CT, SCAN)])


def test_the_weaker_link_of_a_chain_is_put_off():
    shares = np.array([0.6, 0.8, 0.5])
    assert chosen_joins(PAIRS, shares, 0.45) == [0, 1, 2]
    assert one_each(PAIRS, shares, [0, 1, 2]) == [1, 2]


def test_a_group_joins_only_its_best_rival_and_only_if_that_is_likely_enough():
    rivals = np.array([(DOXYCYCLINE, CEFEPIME), (ANTIBIOTIC, CEFEPIME)])
    assert chosen_joins(rivals, np.array([0.3, 0.4]), 0.45) == [1]
    assert chosen_joins(rivals, np.array([0.1, 0.35]), 0.45) == []
