from decimal import Decimal, localcontext
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import enumerate_tables, enumerate_tree

from scenegraph_search.errors import ImpossibleEvidenceError
from scenegraph_search.inference import FactorGraph, Families, Hierarchy, Tables, export, propagate

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
energies = st.sampled_from([0, 0.7, 25, inf])


def random_tree(rng, n, zeros=0.15):
    parent, edge = [-1, *(rng.integers(i) for i in range(1, n))], [0, *rng.integers(2, size=n - 1)]
    unary, direct = rng.normal(0, rng.choice([1, 12]), (n, 3)), rng.normal(0, 2, (n, 2))
    unary[rng.random((n, 3)) < zeros] = -inf
    direct[rng.random((n, 2)) < zeros] = -inf
    return parent, edge, unary, direct


def tree_graph(parent, edge, direct, *energy, more=()):
    return FactorGraph([3] * len(parent), [Families(Hierarchy(parent, edge), direct, *energy), *more])


@settings(max_examples=400)
@given(seeds, st.integers(1, 6), energies, energies, st.booleans(), st.booleans())
def test_families_equal_enumeration(rng, n, exclusion, transitivity, maximise, with_table):
    parent, edge, unary, direct = random_tree(rng, n)
    node, table = rng.integers(n), rng.random(3) + 0.1 if with_table else np.ones(3)
    more = Tables.group([([node], table)]) if with_table else []
    graph = tree_graph(parent, edge, direct, exclusion, transitivity, more=more)
    combine = np.maximum if maximise else np.add
    exact = enumerate_tree(parent, edge, unary, direct, exclusion, transitivity, combine, lambda s: table[s[node]])
    if exact is None:
        with pytest.raises(ImpossibleEvidenceError):
            propagate(graph, unary, maximise=maximise)
        return
    beliefs = propagate(graph, unary, maximise=maximise)
    assert (beliefs.converged, beliefs.iterations) == (True, 1)
    np.testing.assert_allclose(beliefs.probabilities.reshape(n, 3), exact[0], rtol=0, atol=1e-9)
    np.testing.assert_allclose(np.exp(beliefs.factor_logs[0][..., 0]), exact[1], rtol=0, atol=1e-9)


@pytest.mark.parametrize("energy", [25, inf])
@pytest.mark.parametrize("level", [-800.0, -5.0, 3.0])
def test_five_thousand_siblings(energy, level):
    n = 5001
    unary = np.tile([level, -inf, 0], (n, 1))
    unary[0] = 0, -inf, -inf
    direct = np.zeros((n, 2))
    direct[0] = -inf
    unary[0, 2] = level - 50
    p = propagate(tree_graph([-1] + [0] * (n - 1), [0] * n, direct, energy, energy), unary).probabilities.reshape(n, 3)
    np.testing.assert_allclose(p.sum(axis=1), 1)
    with localcontext(prec=1000):
        w, penalty, k = Decimal(level).exp(), Decimal(-energy).exp(), n - 1
        several = (1 + w) ** k - 1 - k * w
        exact = w * (1 + penalty * ((1 + w) ** (k - 1) - 1)) / (k * w + penalty * several)
    np.testing.assert_allclose(p[1:, 0], float(exact), rtol=1e-8)


@given(seeds, energies)
def test_a_batch_equals_its_members(rng, energy):
    parent, edge, _, _ = random_tree(rng, 12)
    unary, direct = rng.normal(size=(36, 4)), rng.normal(size=(12, 2, 4))
    together = propagate(tree_graph(parent, edge, direct, energy, energy), unary)
    for k in range(4):
        alone = propagate(tree_graph(parent, edge, direct[..., k], energy, energy), unary[:, k])
        np.testing.assert_allclose(together.probabilities[:, k], alone.probabilities[:, 0], atol=1e-12)


@given(seeds, st.booleans())
def test_tables_on_a_forest_take_one_sweep(rng, maximise):
    states = rng.integers(2, 4, size=7)
    scopes = [[0, 1, 2], [3, rng.integers(3)], [rng.integers(4), 4], [5, 6], [4], [4]]
    factors = [(scope, rng.random(states[scope]) + 0.01) for scope in scopes]
    beliefs = propagate(FactorGraph(states, Tables.group(factors)), maximise=maximise)
    assert (beliefs.converged, beliefs.iterations) == (True, 1)
    exact = enumerate_tables(states, factors, np.maximum if maximise else np.add)
    np.testing.assert_allclose(beliefs.probabilities[:, 0], exact, atol=1e-12)


def ring(rng):
    return [([i, (i + 1) % 6], rng.random((2, 2)) + 0.3) for i in range(6)]


@given(seeds)
def test_a_loop_converges_near_the_truth_and_a_warm_start_is_quicker(rng):
    factors = ring(rng)
    graph = FactorGraph([2] * 6, Tables.group(factors))
    cold = propagate(graph)
    assert cold.converged and cold.iterations > 1 and cold.residual < 1e-9
    np.testing.assert_allclose(cold.probabilities[:, 0], enumerate_tables([2] * 6, factors), atol=0.02)
    assert propagate(graph, start=cold).iterations == 1


def test_a_warm_start_forgets_old_evidence():
    graph = FactorGraph([2] * 6, Tables.group([([0, 1], np.eye(2)), *ring(np.random.default_rng(0))]))
    clamped = propagate(graph, [0, -inf] + [0] * 10)
    np.testing.assert_allclose(propagate(graph, start=clamped).logs, propagate(graph).logs, atol=1e-6)


def test_running_out_of_iterations_is_reported():
    beliefs = propagate(FactorGraph([2] * 6, Tables.group(ring(np.random.default_rng(0)))), max_iterations=2)
    assert not beliefs.converged and beliefs.iterations == 2 and beliefs.residual > 1e-9


def test_impossible_evidence_is_named():
    graph = FactorGraph([2, 2], Tables.group([([0, 1], np.eye(2))]), ["rain", "wet"])
    with pytest.raises(ImpossibleEvidenceError, match=r"rain|wet"):
        propagate(graph, [0, -inf, -inf, 0])


@pytest.mark.parametrize("energy", [2, inf])
def test_pgmpy_agrees_on_a_family_of_thirty(energy):
    rng = np.random.default_rng(1)
    parent, edge = [-1] + [0] * 30, rng.integers(2, size=31)
    unary, direct = rng.normal(size=(31, 3)) + np.array([0, 0, 3]), rng.normal(size=(31, 2))
    graph = tree_graph(parent, edge, direct, energy, energy)
    assert export.to_pgmpy(graph, unary.ravel()).check_model()
    beliefs = propagate(graph, unary)
    for v, exact in zip([0, 17], export.eliminate(graph, unary.ravel(), [[graph.name(0)], [graph.name(17)]])):
        np.testing.assert_allclose(beliefs.of(v)[:, 0], exact, rtol=0, atol=1e-9)
