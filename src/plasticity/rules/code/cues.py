"""The words that give a rule about code its sense, and those that change nothing."""

import re

# Each thing and each place that a rule names stands as one private character.
FIRST_THING, FIRST_PLACE = 0xE000, 0xE800
T, P = "[\ue000-\ue7ff]", "[\ue800-\uefff]"

CONDITION = r"unless|except|when(?:ever)?|if|where(?:ver)?|while|until|without|only|other than|apart from|besides|save for"
BREAK = re.compile(
    rf"[.!?;]+(?:\s+|$)|\s[-–—]+\s|—|:\s+|[()]|,?\s+(?=(?:because|since|so|which|as (?:it|they|we))\b)"
    rf"|,\s+(?=(?!(?:or|and|nor|not|no|never|rather|instead of|etc)\b)(?:[a-z'-]+ +(?![{T[1:-1]}] *(?:,|or|and))))"
    rf"|,?\s+(?=(?:unless|except|other than|apart from|but)\b)"
)
REASON = re.compile(
    r"(?:because|since|so|which|as|it|it's|they|they're|that|that's|this|these|those|otherwise)\b"
)
HEDGE = re.compile(
    r"\b(?:(?:where|when(?:ever)?|if|as) (?:\w+ )?(?:possible|practical|feasible|appropriate|you can)"
    r"|try (?:to|not)|generally|usually|ideally|sparingly|mostly|consider|minimi[sz]e|last resort|rarely)\b"
)
FORBIDDEN = (
    r"(?:(?:is|are|'s|remains?) (?:\w+ly )?)?(?:forbidden|banned|prohibited|disallowed|deprecated|discouraged|off[ -]limits"
    r"|(?:not|never) (?:allowed|permitted|accepted|acceptable|ok|okay|welcome|used|to be used)|unacceptable|a no-go|rejected)"
    r"|(?:is|are)n't (?:allowed|permitted|used|accepted)|(?:is|are) (?:out|off the table|legacy)\b|(?:has|have) no place|(?:must|should|may|can|does|do) ?(?:not|never|n't) "
    r"(?:be (?:used|called|added|imported|committed|introduced|left)|appear|belong)|stays? out"
)
CUE = re.compile(
    rf"(?P<after>\b(?:{FORBIDDEN})\b)|(?P<arrow>→)"
    r"|\b(?:(?P<want>(?:don't|do not|never) forget|use|uses|using(?=,)|prefer\w*|favou?r|always|stick (?:to|with)|go(?:es)? through|switch to|reach for)"
    rf"|(?P<against>instead of|rather than|in place of|in preference to)|(?P<over>over)"
    r"|(?P<swap>replace|swap|migrate (?:away )?from)"
    r"|(?P<ban>no(?: more| longer)?|not|never|nor|neither|\w+n't|dont|cannot|avoid\w*|stop|ban|forbid|disallow|zero|refrain from"
    rf"|(?:stay|keep|steer) (?:away from|clear of|off)|drop|skip|omit|remove(?= {T})|keep(?= .* out of)|leave out))\b|(?P<mark>❌|🚫)"
)
PERMITS = re.compile(
    r"\b(?:fine|ok|okay|allowed|permitted|acceptable|exempt\w*|exceptions? (?:is|are|for)|(?:the|only|one|an) exception|may|can (?:use|keep|stay)|free to"
    r"|tolerated|welcome|(?:doesn't|does not|don't) (?:apply|count)|excepted|excluded)\b|^exceptions?$"
)
HARMS = r"\b(?:breaks|loses|hides|leaks|swallows)\b"
OLD_CODE = re.compile(r"\b(?:existing|already|legacy|old|older|current)\b")
EXPLAINED = r"(?:comment|justif\w+|explan\w+|explain\w*|reason|description|rationale)"
FILLER = (
    r"a|an|the|any|all|our|your|my|this|these|its|their|of|or|and|nor|either|both|also|even|ever|at|please|we|you|i|it|is|are|be"
    r"|do|does|must|should|shall|will|can|may|just|new|more|raw|bare|plain|direct|directly|native|stray|leftover|legacy|old|naked"
    r"|deprecated|built-?in|global|standard|stdlib|manual|manually|explicit|blanket|generic|broad|classic|ad-hoc|debug|debugging|inline|base|dynamic|describe|suite|only|every|each|[a-z]+'s"
    r"|strictly|absolutely|important|critical|note|rule|here|there|anywhere|everywhere|whatsoever|again|anymore|yourself|etc|like|such|as|eg|ie"
    r"|including|friends|similar|style|code|codebase|repo|repository|project|sources?|files?|folders?|director(?:y|ies)|committed|final|behind|own"
    r"|calls?|statements?|functions?|methods?|macros?|keywords?|types?|annotations?|attributes?|decorators?|operators?|blocks?|loops?|tags?|elements?"
    r"|librar(?:y|ies)|packages?|modules?|crates?|imports?|comments?|directives?|class(?:es)?|props?|propert(?:y|ies)|keys?|hooks?|apis?|syntax|casts?"
    r"|declarations?|assertions?|expressions?|usage|lines?|values?|literals?|logging|output|chains?|objects?|clauses?|modifiers?|utilit(?:y|ies)|family"
    r"|hints?|aliases|form|formatting|variants?|helpers?|pragmas?|suppressions?|markers?|definitions?|checks?|comparisons?|period|exceptions|instead|constructor|sdk|force|entirely|altogether|completely|placeholders?|stubs?|anything|fields?(?= like| such)"
    r"|us(?:e|es|ed|ing)|call(?:ing)?|writ(?:e|es|ing|ten)|add(?:s|ing)?|introduc(?:e|ing)|leav(?:e|ing)|commit(?:ting)?|put|include|contains?|have|has|gets?|takes?|ship"
    r"|reach for|rely on|resort to|depend on|fall back (?:on|to)|access(?:ing)?|reads?|reading|invoke|declare|define|create|instantiate|want|need|sprinkle|pull in|bring in|importing"
    r"|catch(?:ing)?|rescue|throw(?:ing)?|rais(?:e|ing)|return(?:ing)?|extend|subclass|inherit|editing|working|touch"
)
LINKS = r"in|inside|within|under|throughout|across|from|for|on|to|into|out|outside|with|when|via|through|but|except"
VERBS = {
    "import": r"import(?:s|ing|ed)?|depend on",
    "catch": r"catch(?:ing)?|rescue",
    "throw": r"throw(?:ing)?|rais(?:e|ing)",
    "return": r"return(?:ing)?",
    "extend": r"extend|subclass|inherit",
}
NARROWS = re.compile(
    rf"\b(?:{CONDITION}|in|inside|within|outside|during|before|after|that|whose|than)\b"
)
OUTSIDE = re.compile(
    r"\b(?:outside|except|other than|apart from|besides|unless|but|excluding|save for)\b"
)
HOLDS_IT = re.compile(
    r"(?:\bfrom|\bsee|\bvia|\bthrough|(?:helper|wrapper|client|util|logger|token|module|constant|component|defined|live)s? (?:in|at|under))(?: the)? *$"
)
# In "never print or log secrets" the first thing is a verb, and shares the last one's object.
SHARES_OBJECT = re.compile(
    rf"(?:\bnever|\bnot|n't)(?: ever)? {T}(?=(?:(?:, ?|/)(?:[a-z]+|{T}))*,?(?: or | and |/)"
    rf"(?!use\b)(?:[a-z]+|{T})(?: (?:{FILLER})\b)*"
    rf" (?:apis?\b|keys?\b|(?!(?:{LINKS}|{FILLER})\b)[^.;,:(–—-]))"
)


def left_over(words: str) -> str:
    """The words that are neither filler, nor a thing or a place."""
    words = re.sub(rf"(?<![\w-])(?:{FILLER}|{LINKS})(?![\w-])|{T}|{P}", " ", words)
    return " ".join(re.findall(r"[^\W_][\w'-]*", words))
