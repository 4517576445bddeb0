"""Of which symbol a phrase speaks, and what it says. Each true reading has a twin that must not get it."""

import pytest

from proofs_check.manuscript.discourse.referents import Referents
from proofs_check.manuscript.discourse.sayings import Utterance
from proofs_check.manuscript.document import Document
from proofs_check.manuscript.source.outline import Sentence

#: A text, and after `=>` all that its words say without reserve, other than types.
CASES = r"""
Take a nonnegative variable $X$ with mean $m > 0$ and finite variance $v$. => X\ge0; E[X]=m; Var(X)=v
Let $X$ be a variable of positive variance $v$ and mean zero. => Var(X)>0; Var(X)=v; E[X]=0
Let $X$ have mean at least $a$ and second moment at most one. => E[X]\gea; E[(X)^2]\le1
Let $X$ have positive mean curvature. =>
Let $X$ and $Y$ have means $a$ and $b$. =>
Let $X$ and $Y$ have variance $a$ and $b$, respectively. =>
Let $X$ have variance $v$ given $Z$. =>
Let $p$ be a density with mean $m$. =>
Let $x_1, \dots, x_n$ be numbers with mean $m$. =>
Let $m$ be the mean of $X$. => m=E[X]
Let $m$ be the mean of $x_1, \dots, x_n$. =>
Let $m$ be the mean of $n$ draws. =>
Let $m$ and $v$ be the mean and the variance of $X$. =>
Let $m, v$ be the mean and the variance of $X$. =>
Let $m$ and $v$ be a positive number and a vector. =>
Let $a$ be the average of $x_1, \dots, x_n$ with weights $w_i$. =>
Let $x$ be a unit vector scaled by $2$. =>
Let $X$ be centred and then shifted by one. =>
Let $X$ be Gaussian with mean $0$ and variance $1$, truncated to $[0, 1]$. =>
Let $X$ be a squared variable with mean zero. =>
Fix $T$ and $x$ of norm one. =>
Fix vectors $u$ and $v$ of norm one. => \|u\|=1; \|v\|=1
Let $z$ be an independent vector. =>
Let $z$ have independent entries. => independent(z)
Take unit vectors $u, v$. => \|u\|=1,\|v\|=1
A source emits $X$, each letter having a positive weight. =>
Let $Y = X + N$ with $N \sim P$ independent of $X$. => independent_of(N,X)
We observe $X_1, \dots, X_n$ drawn i.i.d. from $P$. => X_i\simP; iid(X_i)
Let $X_1, \dots, X_n$ be a random sample from the uniform law on $I$. => iid(X_i); X_i\simUnif(I)
Assume that the variance of $X$ is at most $v$. => Var(X)\lev
Assume that the variance of $X$ is $O(n)$. =>
Assume that the variance of $x_1, \dots, x_n$ is at most $v$. =>
Assume that the inverse of the variance of $X$ is at most $v$. =>
Assume that the conditional variance of $X$ is at most $v$. =>
Assume that the norms of $x_1, \dots, x_n$ do not exceed $r$. => \|x_i\|\ler
Take a symmetric, possibly indefinite matrix $B$ of spectral norm at most $b$. => symmetric(B); \|B\|_2\leb
Take a skew symmetric matrix $B$. =>
Take a nearly symmetric matrix $B$. =>
Take a symmetric matrix and vector $b$. =>
Let $H$ be a real symmetric matrix of order $n$ with trace $t$. => symmetric(H); \tr(H)=t
Let $H$ be a matrix, $n \ge 2$, with trace $t$. => \tr(H)=t
Let $H$ be the Hessian at $x$ with norm at most $r$. =>
Let $H$ be a matrix whose eigenvalues are at least $a$. => \lambda_{\min}(H)\gea; \lambda_{\max}(H)\gea
Let $H$ be a matrix whose nonzero eigenvalues are at least $a$. =>
Let $H$ be a matrix whose inverse is symmetric. =>
Let $H$ have nonzero rows and symmetric blocks. =>
Let $f$ have a $b$-Lipschitzian gradient. => smooth(f,b)
Let $b$ be the Lipschitz constant of $f$. => lipschitz(f,b)
Let $a$ be the strong convexity parameter of $g$. => strongly_convex(g,a)
Let $f$ have a gradient that is Lipschitz with constant $b$. => smooth(f,b)
Let $b$ be the local Lipschitz constant of $f$. =>
Let $b$ be a lower bound on the Lipschitz constant of $f$. =>
Let $b$ be the Lipschitz constant of $f$ in the first argument. =>
Let $f$ have smoothness constant at most $b$. => smooth(f,b)
Let $f$ have smoothness constant at least $b$. =>
Let $f$ have strong convexity constant at most $a$. =>
Let $K$ be a set, and denote its diameter by $D$. => \|u-v\|\leD\forallu\inK\forallv\inK
Let $D$ be half the diameter of $K$. =>
Let $D$ be the Bregman diameter of $K$. =>
Let $D$ be the $\ell_\infty$ diameter of $K$. =>
Let $A$ have smallest singular value $s$. => least_stretch(A,s)
Let $A$ have second smallest singular value $s$. =>
Let $s$ be the second smallest singular value of $A$. =>
Let $f$ be a function which attains its minimum $f_*$ at $z$. => infimum(f,f_*); minimum(f,z)
Let $f$ be a function which attains a local minimum at $z$. =>
Let $f$ have minimum $m$. =>
Let $a$ be equal to $b$. => a=b
Let $a$ be equal to $b$ in distribution. =>
Let $a$ be equal to $b$ up to a constant. =>
Let $a$ be approximately equal to $b$. =>
Let $\mathcal{L}$ have minimum $\mathcal{L}^*$. => infimum(\mathcal{L},\mathcal{L}^*)
Let $p_0$ be the minimum of $p_i$. =>
Let $z$ be an $\epsilon$-optimal solution of $f$. =>
Let $z$ be a near-optimal point of $f$. =>
Let $z$ be an approximate minimiser of a convex function $f$. => convex(f)
We wish to find a minimiser $z$ of a convex function $f$. => minimum(f,z); convex(f)
We minimise $F$. Denote by $z$ a solution and by $F_*$ its infimum. => minimum(F,z); infimum(F,F_*)
Let $F$ be convex. Denote by $z$ a solution. => convex(F)
We minimise a convex function $F$ under a budget. Let $z$ be a minimiser. => convex(F)
We minimise a convex function $F$ over the set $K$. Let $z$ be a solution. => convex(F); argmin(z,F,K)
Let the dual function $g$ have optimal solution $z$. =>
Let $f$ have gradients bounded by $G$ on $K$. => \|\nablaf(u)\|\leG\forallu\inK
Let $f$ have gradients bounded by $G$ coordinatewise. =>
Let $G$ be an upper bound on $\|g\|$. => \|g\|\leG
Let $G$ be an upper bound on $g$. =>
Let $r$ be bounded in $[0, 1]$. => r\in[0,1]
Let $r$ be bounded in $T$. =>
Fix a comparator $u$ in $K$. => u\inK
Choose $u$ from $P$. =>
Let $u$ be the uniform vector. => uniform(u)
Take the uniform weights $u$ on $S$. =>
Take the uniform distribution $u$ on $S$. => distribution(u)
Let $u$ be a mixture of $p$ and the uniform vector. =>
Let $w$ have positive entries and unit norm. => w_i>0\foralli; \|w\|=1
Let $w$ have unit norm in $L^1$. =>
Let $w$ be at most $r$ in the Euclidean norm. => \|w\|\ler
Let $w$ be a sparse projection onto $K$. =>
Let $w$ have $k$ positive entries. =>
Let $w$ have entries of absolute value at most $b$. => |w_i|\leb\foralli
Let $W$ have entries of absolute value at most $b$. =>
Let $w$ be a string of length at most $n$. =>
Let $X$ have independent increments. =>
Let $f$ be a loss. Its gradient is Lipschitz continuous with constant $M$. => smooth(f,M)
Let $x$ be a critical point of $f$. Its gradient is $M$-Lipschitz. =>
It is unbiased because $b = 0$. Its variance is $v$. =>
Let $f$ and $g$ be losses. Its gradient is $M$-Lipschitz. =>
Let $f$ have gradients of norm at most $G$. => \|\nablaf(u)\|\leG\forallu
Let $f$ have gradients of norm at most $G\|x\|$. =>
Let $f$ have a Lipschitz Hessian with constant $M$. =>
Let $f$ be convex and $L$-smooth on $K$. => convex(f)onK; smooth(f,L)onK
Let $f$ be coercive and convex. => convex(f)
Let $f$ be locally coercive and convex. =>
Let $f$ be a restricted $m$-strongly convex function. =>
Let $f$ be bounded on $K$ and have a minimiser $x$. => minimum(f,x)
Let $f$ have a minimiser $x$ with norm at most $r$. => minimum(f,x); \|x\|\ler
Let $f$ be convex and the positive constant $c$ small. => convex(f); c>0
Let $x$ be positive, and training produces negative weights. => x>0
A convex surrogate bounds $R$. =>
Suppose that every function that dominates $f$ is convex. =>
Suppose that the distance between $x$ and $y$ is positive. =>
The variance $V$ obtained with $n = 2m$ is at most $c$. =>
Let $x$ be at most $y$, which is positive. => x\ley
Let $x$ be classified positive. =>
Let $x$ be the negative gradient of $f$ at $y$. =>
Let $y = x + e$ with standard normal $e$. => e\simN(0,1)
Let $f$ be the standard normal density. =>
Let $v$ be the average of $n$ independent copies of $Y$. =>
Let $U$ be drawn from the uniform distribution on $[0, b]$. => U\simUnif([0,b])
Let $N$ have the binomial distribution with parameters $n$ and $p$. => N\simBin(n,p)
Let $N$ have the negative binomial distribution with parameters $n$ and $p$. =>
Take a Poisson variable $N$ with mean $m$. => N\simPoisson(m)
Take a fixed point $z$ of $T$. => T(z)=z
Take an approximate fixed point $z$ of $T$. =>
Take the local minimiser $z$ of $f$. =>
Let $a$ and $b$ be given, with $b$ positive. => b>0
We start with $n$ positive and $m$ negative examples. =>
Let $x_1, \dots, x_n$ be given. Denote their average by $a$. => a=\frac{1}{n}\sum_{i=1}^{n}x_i
Let $s_1, \dots, s_n$ be the singular values of $A$. => s_i\ge0; \sum_{j=1}^{n}s_j^2=\|A\|_F^2
Let $s_1, \dots, s_k$ be the top singular values of $A$. =>
Let $T$ be the first time $g$ exceeds $c$. =>
Consider the rounds in which $g_t$ is positive. =>
The vector $Pu$ equals $v$. => Pu=v
The vector $Pu$ equals $v$ up to a sign. =>
Thus $a$ is no smaller than \[ b := 2c. \] => a\geb
Thus $a$ is at most \[ a \le 2c. \] =>
Thus $a$ is at most \[ 2c \] times the horizon. =>
We seek a fixed point $z$ of $T$, which may not exist. =>
Suppose that in this case $x$ is positive. => x>0
Suppose that the loss at round $t$ is at most $c$. =>
Suppose that the curvature near $x$ is positive. =>
Suppose that the error in our estimate $w$ is at most $c$. =>
Suppose that the larger of $x$ and $y$ is positive. =>
Suppose that the loss is $x$ and $y$ is positive. => y>0
Suppose that twice $x$ is at most $c$. =>
The method runs until $x$ exceeds $c$. =>
Let $e$ be an estimator of $m$ with variance $v$. =>
Let $H$ be a matrix of order $n$ with trace $t$, symmetric. => symmetric(H); \tr(H)=t
Let $Y$ be the sum of $X$ and noise with mean zero. =>
Let $s$ be the sum of $x_1, \dots, x_n$ and $y$. =>
Let $s$ be the sum of $x_1, \dots, x_n$ with alternating signs. =>
Let $x_1, \dots, x_n$ be given, take the squares, and let $s$ be their sum. =>
Let $X$ be the signal, to which we add noise. Its variance is $v$. =>
Given $Y$, the variable $X$ has mean zero and variance $Y^2$. => E[X]=0
Let $a$ be an arm with mean $m$. =>
Let $x$ be a negative point. =>
The true positive rate $b$ is fixed. =>
Suppose that $x$ is at most 10,000. =>
Suppose that $x$ is at most $y$, up to a constant. =>
Suppose that $x$ equals $y$, plus noise. =>
Suppose that $x$ equals $y$ with its first entry removed. =>
Suppose that $x$ and $y$ equal $a$ and $b$. =>
Let $u$ be a unit vector in the $\ell_1$ norm. =>
Let $u$ be a perturbed unit vector. =>
Suppose that the inner product of the vectors $u$ and $v$ is positive. =>
Suppose that the distance between $x$ and its projection $y$ is at most $c$. =>
Suppose that the sum of $x$, $y$, and $z$ is at most $c$. =>
Suppose that the expected $X$ is at most $c$. =>
Suppose that the smallest $x_t$ is at most $c$. =>
Suppose that at least one $x_t$ is positive. =>
Given the history, the variance of $X$ is at most $c$. =>
Let $X$ have mean at least $a$ and at most $b$. => E[X]\gea
Let $X$ have mean $m$, assumed positive. => E[X]=m
Let $X$ have mean zero and be at most $b$. => E[X]=0; X\leb
Let $y$ be an observation containing noise with mean zero. =>
Let $f$ be a convex function composed with a network. =>
"""


@pytest.mark.parametrize(("text", "facts"), [it.split(" =>") for it in CASES.strip().splitlines()])
def test_what_words_say(write, text, facts):
    referents = Referents()
    sentences = [Utterance(it, referents) for it in Document(write(text)).events if isinstance(it, Sentence)]
    said = {
        it.text for sentence in sentences for it in sentence.sayings if it.in_words and not it.voice.reserve
    }
    assert {plain(it) for it in said if r"\mathbb{R}" not in it} == set(facts.replace(";", " ").split())


def plain(formula):
    for name in (r"\mathbb{E}", r"\text{Unif}", r"\text{Bin}", r"\text{Poisson}"):
        formula = formula.replace(name, name.partition("{")[2][:-1])
    return formula.replace(r"\Var", "Var").replace(" ", "")


@pytest.mark.parametrize(
    ("claim", "written"),
    [
        (r"The variance of $X$ is at most $v$.", [r"$\Var(X) \le v$"]),
        (r"The variance of $X$ is at most $v$ times the horizon.", []),
        (r"Then $x$ equals $y$ or $z$.", []),
        (r"Then $x$ exceeds $y$ by at most $z$.", []),
        (r"The norm $r$ of $x$ is at most $b$.", [r"$r \le b$"]),
        (r"A variable $X$ with mean $m$ satisfies $y \le m$.", [r"$y \le m$"]),
    ],
)
def test_a_lemma_in_words_claims_only_what_it_says(read, claim, written):
    assert [it.written for it in read(rf"\begin{{lemma}} {claim} \end{{lemma}}")] == written
