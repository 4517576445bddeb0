"""Goals in one symmetric matrix, or in two of which one is definite, as goals about their eigenvalues."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.structure.polynomial import Monomial, Polynomial
from proofs_check.core.structure.words import WordAlgebra, has_arrays, is_array_equation
from proofs_check.operators import INEQUALITIES
from proofs_check.operators.spectral import SPECTRAL_OPS
from proofs_check.provers.matrices.forms import word_of
from proofs_check.provers.matrices.ledger import Ledger, atoms_of, ground_terms, is_numerical
from proofs_check.provers.matrices.triggers import PLAIN, PRODUCTS, Trigger, matches, triggered
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.structured.goal import ASSUMPTION
from proofs_check.terms import build
from proofs_check.terms.binding import expand, fresh, instance, replace
from proofs_check.terms.build import bind, eq, make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms

_DIAGONALISED = Trigger("least_eigenvalue", "U @ diag(s) @ U.T")


def by_eigenvalues(ledger: Ledger, goal: Term) -> bool:
    bases = _bases(ledger.algebra, goal)
    for given in matches(_DIAGONALISED, [h.args[1] for h in ledger.standing if is_array_equation(h)]):
        branch = _branch(ledger, goal)
        return _Diagonalised(branch, [dict(given)["U"]], [], []).shows(goal) and ledger.adopt(branch)
    if bases and all(
        letter.diagonal for base in bases for word in ledger.algebra.array(base) for letter in word
    ):
        branch, identity = _branch(ledger, goal), expand(notation("eye", bases[0].shape[0]))
        return _Diagonalised(branch, [identity], [], []).shows(goal) and ledger.adopt(branch)
    plans = [("spectral_theorem", {"A": base}) for base in bases if len(bases) == 1]
    if len(bases) == 2 and bases[0].shape == bases[1].shape:
        plans = [("simultaneous_diagonalisation", {"A": a, "B": b}) for a, b in permutations(bases)]
        # A matrix that is inverted had better become the identity.
        inverted = {it.args[0] for it in ground_terms(goal) if it.op == "inverse"}
        plans.sort(key=lambda plan: plan[1]["A"] not in inverted)
    signs = [_sign(ledger, base) for base in bases if plans]
    for fact, values in plans:
        if said := ledger.use(fact, **values):
            branch = _branch(ledger, goal)
            variables, equations = branch.choose(said[-1])
            branch.give(*equations)
            return _Diagonalised(branch, variables[:-1], list(filter(None, signs)), bases).shows(
                goal
            ) and ledger.adopt(branch)
    return False


def _branch(ledger: Ledger, goal: Term) -> Ledger:
    """It has the equations that were given, but not those that were drawn for inverses."""
    branch = ledger.branch(goal)
    branch.givens = tuple(
        it
        for it in ledger.givens
        if it in ledger.sequent.hypotheses or all(t.op != "inverse" for t in subterms(it))
    )
    return branch


def _sign(ledger: Ledger, matrix: Term) -> Term | None:
    signs = (make(relation, make("eigmin", matrix), 0) for relation in ("gt", "ge"))
    return next(filter(ledger.condition, signs), None)


def _bases(algebra: WordAlgebra, goal: Term) -> list[Term]:
    """The symmetric matrices that the goal is made of: letters, and the products X.T @ X."""
    found: dict[Term, None] = {}
    terms = ground_terms(algebra.simplified(goal))
    # The trace of X @ X.T is that of X.T @ X, so what is inverted has the first say.
    for term in sorted(terms, key=lambda term: term.op != "inverse"):
        if term.op in (*SPECTRAL_OPS, "inverse", "invertible", "trace", "dot") and term.args[-1].shape:
            for word in algebra.array(term.args[-1]):
                rest = list(word)
                while rest:
                    first = rest.pop(0)
                    if first.term.op == "inverse" or first.is_vector:
                        continue
                    if algebra.mirror((first,)) == (first,):
                        found[first.term] = None
                    elif rest and algebra.mirror((first,)) == (rest[0],):
                        pair = (first, rest.pop(0))
                        gram, other = (algebra.term({it: Polynomial.of()}, ()) for it in (pair, pair[::-1]))
                        found |= {} if other in found else {gram: None}
    normed = (it.args[0] for it in terms if it.op == "norm 2")
    return list(found) or [make("matmul", make("transpose", it), it) for it in normed]


def _eigenvalues_first(term: Term) -> tuple[bool, int]:
    """What is known of the eigenvalues shows that an inverse exists."""
    return any(part.op == "inverse" for part in subterms(term)), term.depth


class _Diagonalised:
    """Writes matrices as left @ diag(s) @ right, and collects what then holds of the entries of s."""

    def __init__(self, ledger: Ledger, change: list[Term], signs: list[Term], bases: list[Term]) -> None:
        """`change` is an orthogonal matrix, or a matrix and its inverse."""
        self.ledger, self.bases = ledger, bases
        basis, *rest = change
        self.size, self.is_orthogonal = basis.shape[0], not rest
        transposed = make("transpose", basis)
        #: Each left factor that a matrix may have, with its inverse.
        self.frames = [(basis, transposed)] if self.is_orthogonal else [(basis, rest[0])]
        self.frames += [] if self.is_orthogonal else [(make("transpose", rest[0]), transposed)]
        self.index = fresh("i", INTEGER, *ledger.known, ledger.sequent.goal)
        self.facts = [*filter(is_numerical, ledger.standing), *signs]
        #: The eigenvalues, as sequences, of the matrices whose determinants were found positive.
        self.positive: list[Term] = []

    def shows(self, goal: Term) -> bool:
        ledger = self.ledger
        for term in sorted(
            ground_terms(goal, *self.facts, *(make("eigmin", it) for it in self.bases)),
            key=_eigenvalues_first,
        ):
            if term.op == "eigmin":
                self._eigenvalue(term.args[0], attained=False)
            if term.op == "inverse":
                self._invert(term.args[0])
        if goal.op == "invertible":
            return self._invert(goal.args[0]) and ledger.settle(goal, ledger.known)
        if is_array_equation(goal):
            return ledger.by_entries(goal, self.facts, 1)
        self._in_basis(goal)
        own = atoms_of(ledger.algebra.simplified(goal))
        for atom in atoms_of(*map(ledger.algebra.simplified, (goal, *self.facts))):
            if atom.op == "norm 2":
                self._norm(atom.args[0], attained=atom in own)
            if atom.op == "eigmin":
                self._eigenvalue(atom.args[0], attained=atom in own)
        return self._with_determinants(goal)

    def _forms(self, matrix: Term) -> Iterator[dict[str, Term]]:
        """Values for matrix == L @ diag(s) @ R, with the inverses J of L and K of R."""
        algebra = self.ledger.algebra
        for (left, j), (right, k) in ((a, b) for a in self.frames for b in self.frames):
            if matrix.shape != (self.size, self.size):
                return
            right, k = (it.args[0] if it.op == "transpose" else make("transpose", it) for it in (right, k))
            middle = algebra.array(make("matmul", make("matmul", j, matrix), k))
            if all(letter.diagonal for word in middle for letter in word):
                terms = (
                    algebra.times(c, *(algebra.number(self._entry(letter.term)) for letter in word))
                    for word, c in middle.items()
                )
                entries = make("array", Polynomial.total(terms).term(), self.size, bound=(self.index,))
                yield {"A": matrix, "L": left, "R": right, "J": j, "K": k, "s": entries}

    def _entry(self, diagonal: Term) -> Term:
        return instance(instance(diagonal, self.index, self.index).args[1].args[0], self.index)

    def _throughout(self, entries: Term, relation: str) -> bool:
        """That each entry compares so with 0, in the two ways in which facts ask for it."""
        body = make(relation, make("index", entries, self.index), 0)
        formula = bind("forall", self.index, body, 1, self.size)
        found = formula in self.ledger.known or self.ledger.by_entries(formula, self.facts, 0.3)
        self.facts += [formula] * found
        return found

    def _eigenvalue(self, matrix: Term, *, attained: bool) -> None:
        ledger = self.ledger
        for form in self._forms(matrix):
            if self.is_orthogonal:
                said = ledger.use("least_eigenvalue", A=matrix, U=form["L"], s=form["s"])
            else:
                said = ledger.use("inertia", A=matrix, C=form["L"], K=form["J"], s=form["s"])
            self.facts += [it for it in said[-2:-1] if self._is_new(it)]
            self.facts += ledger.choose(said[-1])[1] if said and attained else []

    def _is_new(self, formula: Term) -> bool:
        simplified = self.ledger.algebra.simplified
        return simplified(formula) not in map(simplified, self.facts)

    def _norm(self, matrix: Term, *, attained: bool) -> None:
        said = self.ledger.use("norm_symmetric", S=matrix) if matrix.shape[0] is matrix.shape[1] else []
        if not said:
            flipped = make("transpose", matrix)
            if not any(self._forms(make("matmul", flipped, matrix))):
                said, matrix = self.ledger.use("norm_transpose", X=matrix), flipped
            said += self.ledger.use("spectral_norm", A=matrix)
        self.facts += filter(is_numerical, said)
        for atom in atoms_of(*said):
            if atom.op == "eigmin":
                self._eigenvalue(atom.args[0], attained=attained)

    def _invert(self, matrix: Term) -> bool:
        for form in self._forms(matrix):
            if self._throughout(form["s"], "ne") and (said := self.ledger.use("diagonal_inverse", **form)):
                self.ledger.give(said[-1])
                return True
        return False

    def _in_basis(self, goal: Term) -> None:
        """Names the coordinates of the vectors, so that a quadratic form is a single sum."""
        ledger, algebra = self.ledger, self.ledger.algebra
        forms = [word_of(algebra, it) for it in atoms_of(algebra.simplified(goal)) if it.op == "dot"]
        words = [word for form in forms for word in (form, algebra.mirror(form))]
        vectors: dict[Term, tuple[Term, Term]] = {}
        for left, inverse in self.frames:
            letters = [letter for word in algebra.array(inverse) for letter in word]
            for letter, word in ((letter, word) for letter in letters for word in words if letter in word):
                end = word[len(word) - word[::-1].index(letter) :]
                if not any(it.diagonal for it in end):
                    vectors.setdefault(algebra.term({end: Polynomial.of()}, ()), (left, inverse))
        for vector, (left, inverse) in vectors.items():
            value = make("matmul", inverse, vector)
            z = fresh("z", value.sort, vector, left)
            existential = bind("exists", z, eq(vector, make("matmul", left, z)))
            if not vector.random and ledger.settle(instance(existential, value)):
                needs = Sequent((instance(existential, value),), existential)
                ledger.record(Proved(needs, Proof("exhibit", (value,), (ASSUMPTION,))))
                ledger.give(*ledger.choose(existential)[1])

    def _with_determinants(self, goal: Term, in_logarithms: bool = False) -> bool:
        """Logarithms of determinants become sums, and other determinants products."""
        ledger = self.ledger
        normal = ledger.algebra.simplified(goal)
        products: dict[Term, Term] = {}
        for atom in (atom for atom in atoms_of(normal) if atom.op == "det"):
            for form in self._forms(atom.args[0]):
                if said := ledger.use("diagonal_det", **{name: form[name] for name in "ALRs"}):
                    frame = make("det", make("matmul", form["L"], form["R"]))
                    drawn = triggered(ledger, PLAIN, [ledger.algebra.simplified(frame)])
                    self.facts += [said[-1], *filter(is_numerical, drawn)]
                    self._sign_of_product(form["s"])
                    products[atom] = ledger.algebra.simplified(said[-1].args[1])
                    break
        logs = [
            it
            for it in ground_terms(normal)
            if it.op == "log" and not products.keys().isdisjoint(atoms_of(it))
        ]
        values = {it: self._logarithm(ledger.algebra.number(replace(it.args[0], products))) for it in logs}
        if products and not logs and goal.op in INEQUALITIES and not in_logarithms:
            left, right = (self._logarithm(ledger.algebra.number(side)) for side in normal.args)
            if left and right and self._with_determinants(taken := make(goal.op, left, right), True):
                return ledger.settle(goal, [taken, *self.facts], share=1)
        if not logs or None in values.values():
            ledger.standing += self.facts
            self.facts += triggered(ledger, PRODUCTS, list(products.values()))
            return self._summed(goal, self.facts)
        equations = [eq(it, value) for it, value in values.items() if value]
        linear = replace(normal, {it: value for it, value in values.items() if value})
        rest = [it for it in dict.fromkeys(self.facts) if all(t.op != "product" for t in subterms(it))]
        if any(it.op == "log" and it not in logs and atoms_of(it) for it in ground_terms(normal)):
            rest += [part for it in self.positive for part in ledger.use("log_mean", a=it, d=self.size)[-1:]]
        return (
            all(ledger.settle(it, self.facts, share=0.3) for it in equations)
            and self._summed(linear, rest)
            and ledger.settle(goal, [linear, *equations], share=1)
        )

    def _summed(self, goal: Term, facts: list[Term]) -> bool:
        """Eigenvalue by eigenvalue, if the gap between the sides is one sum."""
        ledger, facts = self.ledger, list(dict.fromkeys(facts))
        if goal.op in ("le", "ge", "eq"):
            gap = build.sub(*(goal.args[::-1] if goal.op == "le" else goal.args))
            terms = [self._term_of(monomial) for monomial, _ in ledger.algebra.number(gap)]
            if terms and all(terms):
                weights = (c for _, c in ledger.algebra.number(gap))
                body = build.add(*(build.mul(c, it) for c, it in zip(weights, terms, strict=True) if it))
                termwise = bind(
                    "forall", self.index, make("eq" if goal.op == "eq" else "le", 0, body), 1, self.size
                )
                if ledger.by_entries(termwise, facts, 0.6):
                    said = ledger.use(
                        "sum_congruence" if goal.op == "eq" else "sum_monotone",
                        a=make("lambda", build.ZERO, bound=(self.index,)),
                        b=make("lambda", body, bound=(self.index,)),
                        lo=build.ONE,
                        hi=self.size,
                    )
                    facts = [*said, *(it for it in facts if not has_arrays(it))] if said else facts
        return ledger.by_entries(goal, facts, 0.9)

    def _term_of(self, monomial: Monomial) -> Term | None:
        """What it is the sum of, over the eigenvalues."""
        sums = [it for it in monomial if it.op in ("dot", "trace", "sum")]
        if len(sums) > 1 or (not sums and self.size not in monomial):
            return None
        whole, rest = (sums or [self.size])[0], list(monomial)
        rest.remove(whole)
        if whole.op == "sum":
            fits = whole.args[1:] == (build.ONE, self.size)
            return build.mul(*rest, instance(whole, self.index)) if fits else None
        word = word_of(self.ledger.algebra, whole) if sums else ()
        if not all(it.diagonal or it.term.shape == (self.size,) for it in word):
            return None
        entries = (self._entry(it.term) if it.diagonal else make("index", it.term, self.index) for it in word)
        return build.mul(*rest, *entries)

    def _sign_of_product(self, entries: Term) -> None:
        if self._throughout(entries, "gt"):
            sequence = make("lambda", make("index", entries, self.index), bound=(self.index,))
            self.positive.append(sequence)
            said = self.ledger.use("log_product", a=sequence, lo=build.ONE, hi=self.size)
            self.facts += filter(is_numerical, said)

    def _logarithm(self, value: Polynomial) -> Term | None:
        """Of a monomial, as a sum."""
        if len(value) != 1:
            return None
        ((monomial, coefficient),) = value
        total = Polynomial() if coefficient == 1 else Polynomial.of(make("log", coefficient))
        for atom in monomial:
            base = atom.args[1] if atom.op == "div" else atom
            if base.op == "product":
                part = make("sum", make("log", base.args[0]), *base.args[1:], bound=base.bound)
            elif base.op in ("exp", "pow"):
                part = build.mul(base.args[1], make("log", base.args[0])) if base.args[1:] else base.args[0]
            elif base.op == "det" and not self.ledger.algebra.difference(
                base.args[0], expand(notation("eye", self.size))
            ):
                continue
            else:
                part = make("log", base)
            total += self.ledger.algebra.number(part) * (1 if base is atom else -1)
        return total.term()
