"""The words for laws, moments and dependence, as rows of `properties`."""

_F = r"[#$](\d+)"
_VALUE = r"\$(\d+)"
_IID = r"(?:i\.i\.d\.?|iid|independent(?: and|,)? identically distributed)"
#: "A Gaussian mixture" and "the normal vector" have no such law.
_ALONE = (
    r"(?: random)?(?: variables?| noises?| trials| signs?)?"
    r"(?= ?$|[,;@]| (?:with|and|of unit|entries|coordinates|[#$])|(?<=random) vector)"
)
_UNMOVED = r"(?<!centred )(?<!centered )(?<!mean )(?<!symmetric )"
_WITH = rf"{_ALONE},? with"
_KIND = r"(?:(?!of\b|in\b|from\b)[a-z-]+ ){0,3}(?:variable|vector|estimator|noise) "
_DRAWN = r"(?:drawn|sampled|chosen|picked|distributed)"
_AGAINST = (
    rf"(?: sequence)? (?:with respect to|w\.r\.t\.?|for|adapted to)(?: the| a)?(?: filtration)? {_VALUE}"
)
_TAKES = r"(?:takes? the value|equals?|equal to)"
_OR_ELSE = rf",? and (?:is |equals |{_TAKES} |the value |[a-z]+s )?{_F}"

LAW = r"uniform|(?:standard )?(?:normal|gaussian)|rademacher|bernoulli|poisson|laplace|binomial|exponential"
MOMENTS = {
    r"means?|expectations?|expected values?": r"\mathbb{E}[X]",
    r"variances?": r"\Var(X)",
    r"second moments?": r"\mathbb{E}[(X)^2]",
}
LAW_POSSESSIONS = {
    # These hold without their condition too. `hearsay` notes what they are given.
    r"conditional mean zero|zero conditional mean|"
    r"(?:mean zero|zero mean) (?:given|conditional(?:ly)? on) the past": r"\mathbb{E}[X] = 0",
    rf"second moment (?:at most|bounded by) {_VALUE}": "second_moment X A",
    rf"covariance(?: matrix)? {_VALUE}": r"\Cov(X) = A",
    rf"standard deviation {_F}": r"\Var(X) = (A)^2",
    rf"density {_F}(?: on the real line)?": "density X A",
    rf"(?:law|distribution) {_VALUE}": r"X \sim A",
    r"independent(?=, [a-z]+ [a-z]+ (?:entries|coordinates))": "independent X",
}
LAW_QUALITIES = {
    rf"(?:independent|{_IID}) cop(?:y|ies) of(?: {_VALUE}|(?= (?:an?|the) {_KIND}{_VALUE}))": "copy X A",
    rf"(?:{_DRAWN} )?{_IID} (?:from|according to) {_F}": r"X \sim A ; iid X",
    rf"(?:{_DRAWN} )?{_IID}": "iid X",
    r"(?:mutually )?independent(?! of)": "independent X",
    rf"independent of {_VALUE}": "independent_of X A",
    rf"{_VALUE}[ -]measurable|measurable with respect to {_VALUE}": "measurable X A",
    rf"martingale[ -]differences?{_AGAINST}": "martingale_difference X A",
    rf"martingale[ -]differences?(?: sequence)?{_ALONE}": "martingale_difference X",
    rf"martingale{_AGAINST}": "martingale X A",
    rf"martingale{_ALONE}": "martingale X",
    r"cent(?:e?re|er)e?d|(?:zero[ -]mean|mean[ -]zero)": r"\mathbb{E}[X] = 0",
    rf"unbiased(?: estimat(?:e|or)s? (?:of|for)| for) {_VALUE}": r"\mathbb{E}[X] = A",
    r"unit[ -]variance": r"\Var(X) = 1",
    rf"{_VALUE}[ -]sub-?gaussian|sub-?gaussian with parameter {_F}": "subgaussian X A",
    rf"sub-?gaussian with variance (?:proxy|factor) {_F}": "subgaussian_by_proxy X A",
    r"standard (?:normal|gaussian)s?(?: random)?(?: variables?)?": r"X \sim N(0, 1)",
    rf"(?:gaussians?|normal(?:ly distributed)?){_ALONE}": "gaussian X",
    r"rademacher(?: random)?(?: variables?| signs?)?(?! complex| average)|"
    r"(?:(?:uniform(?:ly)?|fair|symmetric)(?: random)?|random) signs?"
    r"(?= ?$|;|, (?:and|let) | \$\d+(?! with))": r"X \sim \mathrm{Rad}",
    rf"{_UNMOVED}bernoulli{_WITH} (?:parameter|success probability) {_F}": r"X \sim \mathrm{Ber}(A)",
    rf"{_UNMOVED}bernoulli{_ALONE}": r"X \in \{0, 1\}",
    rf"{_UNMOVED}poisson{_WITH} (?:parameter|mean) {_F}": r"X \sim \mathrm{Poisson}(A)",
    rf"laplace{_WITH} scale(?: parameter)? {_F}(?! and)": r"X \sim \mathrm{Lap}(A)",
    rf"{_UNMOVED}binomial{_WITH} (?:parameters|index) {_F} and (?:\w+r )?{_F}": r"X \sim \mathrm{Bin}(A, B)",
    rf"{_UNMOVED}exponential(?:ly distributed)?{_WITH} rate {_F}": r"X \sim \mathrm{Exp}(A)",
    rf"{_UNMOVED}exponential(?:ly distributed)?{_WITH} mean {_F}": r"X \sim \mathrm{Exp}(1/(A))",
    rf"(?:uniform(?:ly distributed| random variables?)?|{_DRAWN} uniformly(?: at random)?) "
    rf"(?:on|over|in|from) (?:the (?:interval|set) )?{_VALUE}": r"X \sim \mathrm{Unif}(S)",
    rf"(?:(?<=i\.i\.d\. )|(?<=independent )){_VALUE}(?: random)?(?: variables| vectors)?"
    r"(?= ?[,;]| ?$| entries| coordinates| with #)|"
    rf"(?:{_DRAWN}|draws|samples) (?:from|as|according to) {_VALUE}": r"X \sim A",
    rf"{_TAKES} {_VALUE} with probability {_F}{_OR_ELSE} otherwise": r"X \in \{A, C\} ; \Pr(X = A) = B",
    rf"{_TAKES} {_VALUE} with probability {_F}{_OR_ELSE} with probability {_F}": (
        r"\Pr(X = A) = B ; \Pr(X = C) = D"
    ),
    rf"with probability {_F}{_OR_ELSE} (?:otherwise|with the remaining probability)": (
        r"X \in \{P, Q\} ; \Pr(X = P) = A"
    ),
    rf"with probability {_F}{_OR_ELSE} with probability {_F}": r"\Pr(X = P) = A ; \Pr(X = Q) = C",
    r"(?:good |bad )?event(?: that| on which| in which| where)? #(\d+)"
    r"(?= ?$|;|, (?:and let|so|then) )": r"X = \{W\}",
    r"random(?: variables?)?(?! walk)": "random X",
}
