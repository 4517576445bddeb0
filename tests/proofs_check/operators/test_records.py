"""All that a record says of a function is held against mpmath, whose table takes nothing from the records."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import sympy
from flint import acb, arb, ctx
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.core.domains import smooth, sufficient
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.evaluation.numbers import Undefined, ball_of
from proofs_check.core.evaluation.scalars import bounds
from proofs_check.crosscheck.mpmath.arithmetic import NoValue, inexact
from proofs_check.crosscheck.mpmath.functions import ANALYTIC, EXACT
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.errors import InputError
from proofs_check.floating import operation
from proofs_check.operators import OPERATORS, RELATIONS, UNARY_FUNCTIONS
from proofs_check.operators.records import Course, Function, Growth
from proofs_check.terms.build import conjunction, make, number
from proofs_check.terms.from_sympy import from_sympy
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope
from proofs_check.terms.templates import X, filled, template
from proofs_check.terms.to_sympy import to_sympy

GRID = [Fraction(k, 8) for k in range(-36, 37)]
OF_REALS = [name for name, function in UNARY_FUNCTIONS.items() if not function.of_integers]


@pytest.fixture(autouse=True)
def precision():
    with mp.workdps(50), ctx.workprec(128):
        yield


def value(term, x=0):
    """A truth, a number, or None where there is no value."""
    try:
        found = Interpreter(Point({X: number(x)}), Budget(10)).evaluate(term)
    except NoValue:
        return None
    return found if isinstance(found, bool) else inexact(found).value


def graph(name):
    points = [x for x in GRID if name in OF_REALS or x.denominator == 1]
    return {x: value(make(name, x)) for x in points}


def defined_graph(name):
    return {x: y for x, y in graph(name).items() if y is not None}


def test_mpmath_has_an_entry_for_every_function():
    assert ANALYTIC.keys() | EXACT == UNARY_FUNCTIONS.keys()


def test_an_operator_needs_a_domain():
    with pytest.raises(TypeError, match="domain"):
        Function(name="acosh")
    with pytest.raises(ValueError, match="domain"):
        Function(name="acosh", domain="")
    with pytest.raises(InputError, match="no stated domain"):
        make("acosh", X)
    with pytest.raises(TypeError):
        OPERATORS["acosh"] = OPERATORS["cosh"]


@pytest.mark.parametrize("name", UNARY_FUNCTIONS)
def test_every_evaluator_has_the_same_domain_and_values(name):
    for x, y in graph(name).items():
        term = make(name, x)
        with np.errstate(all="ignore"):
            in_floats = operation(name)(np.array([float(x)]))[0]
        assert value(sufficient(term)) == (y is not None), x
        if y is None:
            assert np.isnan(in_floats) and bounds(term, {}) is None
            with pytest.raises(Undefined):
                Evaluator(Point({})).value(term)
            continue
        near = arb(str(y), 1e-30 * float(1 + abs(y)))
        low, high = bounds(term, {})
        assert in_floats == pytest.approx(float(y), rel=1e-12, abs=1e-15)
        assert ball_of(Evaluator(Point({})).value(term)).overlaps(near) and low.union(high).overlaps(near)


@pytest.mark.parametrize("name", UNARY_FUNCTIONS)
def test_its_image_course_growth_and_symmetry(name):
    function, known = UNARY_FUNCTIONS[name], defined_graph(name)
    low, high = (mp.mpf(float(end)) for end in function.image[:2])
    for x, y in known.items():
        assert low <= y <= high if function.image.closed else low < y < high
        limits = {
            Growth.LINEAR: 1 + abs(x),
            Growth.EXPONENTIAL: mp.exp(float(abs(x))),
            Growth.BOUNDED: high - low,
        }
        assert function.growth is None or abs(y) <= float(limits[function.growth]) + 1e-12 < mp.inf
        assert not function.odd or mp.almosteq(known[-x], -y, 1e-40)
        assert not function.rounds or y == int(y)
    for (a, left), (b, right) in pairwise(known.items()):
        if name in OF_REALS and bounds(make(name, X), {X: (arb(float(a)), arb(float(b)))}) is None:
            continue
        expected = {Course.RISING: left < right, Course.FALLING: left > right, Course.STEPPING: left <= right}
        expected[Course.VALLEY] = left < right if a >= 0 else left > right
        assert expected.get(function.course, True), a


@pytest.mark.parametrize("name", OF_REALS)
def test_an_enclosure_holds_the_values_between_its_ends(name):
    known = graph(name)
    for k, width in ((k, width) for k in range(0, len(GRID) - 20, 2) for width in (2, 7, 20)):
        ends = bounds(make(name, X), {X: (arb(float(GRID[k])), arb(float(GRID[k + width])))})
        for x in GRID[k : k + width + 1] if ends else ():
            assert known[x] is not None and float(ends[0]) - 1e-9 <= known[x] <= float(ends[1]) + 1e-9


@pytest.mark.parametrize("name", [name for name in OF_REALS if UNARY_FUNCTIONS[name].derivative])
def test_its_derivative_is_its_slope_where_it_is_smooth(name):
    term, step = make(name, X), Fraction(1, 10**12)
    inside = [x for x in defined_graph(name) if value(conjunction(*smooth(term, X)), x)]
    assert len(inside) > 10
    for x in inside:
        slope = (value(term, x + step) - value(term, x - step)) * 10**12 / 2
        assert mp.almosteq(value(template(UNARY_FUNCTIONS[name].derivative), x), slope, 1e-12, 1e-12)


@pytest.mark.parametrize("name", [name for name in ANALYTIC if name in OF_REALS])
def test_its_continuation_has_no_jump_across_the_real_line(name):
    continued, finite = UNARY_FUNCTIONS[name].continued, 0
    for x in GRID:
        found = continued(acb(arb(float(x), 1e-6), arb(0, 1e-6)))
        if found is not None and found.is_finite():
            finite += 1
            assert found.real.overlaps(arb(str(value(make(name, x))), 1e-20)) and found.imag.contains(0)
    assert finite > 10


@pytest.mark.parametrize("name", OF_REALS)
def test_its_inverses_and_its_spellings(name):
    function, term, scope = UNARY_FUNCTIONS[name], make(name, X), Scope().with_variables(X)
    for inverse in function.inverses:
        at = Fraction(1) if function.rounds else Fraction(1, 2)
        assert mp.almosteq(value(make(name, filled(inverse, X)), at), float(at), 1e-12)
    assert all(parse(f"{call}(x)", scope) is term for call in function.calls)
    assert parse(from_sympy(to_sympy(term)), scope) is term
    assert float(to_sympy(term).subs(to_sympy(X), sympy.Rational(1, 3))) == pytest.approx(
        float(value(term, Fraction(1, 3)))
    )


@pytest.mark.parametrize("op", RELATIONS)
def test_a_relation_has_its_opposite_and_its_mirror_image(op):
    relation = RELATIONS[op]
    for x in (-1, 0, 1):
        holds = value(make(op, x, 0))
        assert holds == (x in relation.holds_at) == value(make(relation.mirrored, 0, x))
        assert holds != value(make(relation.opposite, x, 0))
