"""The relations and contrasts that are read from the English side, and what a reader calls them."""

from typing import NamedTuple


class Relation(NamedTuple):
    """Two words whose order is counted."""

    dependent: str
    head: str
    cases: str
    features: str = ""
    """The IDs of the features of WALS and Grambank that describe this order."""


class Contrast(NamedTuple):
    """A meaning that some nouns or verbs have and others lack, and that a language may mark."""

    words: str
    features: str = ""


RELATIONS = {
    "subject": Relation("transitive subject", "verb", "clauses", "81A 82A GB131 GB132 GB133"),
    "intransitive subject": Relation("intransitive subject", "verb", "clauses", "82A GB130"),
    "object": Relation("object", "verb", "clauses", "81A 83A 84A 95A 96A 97A GB131 GB132 GB133"),
    "subject and object": Relation("subject", "object", "clauses", "81A"),
    "subject pronoun": Relation("subject pronoun", "verb", "clauses", "101A"),
    "object pronoun": Relation("object pronoun", "verb", "clauses"),
    "oblique": Relation("oblique noun", "verb", "clauses", "84A"),
    "adposition": Relation("adposition", "noun", "phrases", "85A 95A GB074 GB075"),
    "genitive": Relation("possessor", "possessed noun", "phrases", "86A GB065"),
    "possessive pronoun": Relation("possessive pronoun", "noun", "phrases"),
    "adjective": Relation("adjective", "noun", "phrases", "87A 97A GB193"),
    "demonstrative": Relation("demonstrative", "noun", "phrases", "88A GB025"),
    "numeral": Relation("numeral", "noun", "phrases", "89A GB024"),
    "quantifier": Relation("quantifier", "noun", "phrases", "GB203"),
    "relative clause": Relation("relative clause", "noun", "phrases", "90A 96A GB327 GB328"),
    "relative pronoun": Relation("relative pronoun", "verb", "clauses"),
    "degree word": Relation("degree word", "adjective", "phrases", "91A"),
    "negator": Relation("negator", "verb", "clauses", "143A 143E 143F 144A GB137 GB138"),
    "auxiliary": Relation("auxiliary", "verb", "clauses"),
    "infinitive": Relation("infinitive", "main verb", "clauses"),
    "subordinator": Relation("subordinator", "verb", "clauses", "94A"),
    "question word": Relation("question word", "verb", "questions", "93A GB326"),
    "adverb": Relation("adverb", "verb", "clauses"),
    "predicate": Relation("predicate noun or adjective", "subject", "clauses"),
    "title": Relation("title", "name", "phrases"),
}

CONTRASTS = {
    "plural": Contrast("plural nouns", "33A 34A GB044 GB318"),
    "definite": Contrast("definite nouns", "37A GB020 GB022 GB023"),
    "indefinite": Contrast("indefinite nouns", "38A GB021"),
    "demonstrative": Contrast("nouns with a demonstrative"),
    "accusative": Contrast("objects", "49A 51A 98A GB070 GB408"),
    "ergative": Contrast("transitive subjects", "98A GB070 GB409"),
    "oblique": Contrast("oblique nouns", "49A 51A GB072"),
    "locative": Contrast("nouns of place", "51A 85A GB072"),
    "dative": Contrast("recipients and goals", "51A"),
    "comitative": Contrast("nouns after “with”"),
    "possessor": Contrast("possessors", "24A GB430 GB432"),
    "possessed": Contrast("nouns with a possessor", "24A GB431 GB433"),
    "my": Contrast("nouns with “my”", "57A GB431 GB433"),
    "your": Contrast("nouns with “your”", "57A"),
    "past": Contrast("verbs in the past", "66A 69A GB079 GB080 GB083"),
    "future": Contrast("verbs in the future", "67A 69A GB084 GB121"),
    "negative": Contrast("negated verbs", "112A 143A 143E 143F 144A GB107 GB299"),
    "question": Contrast("verbs of yes-or-no questions", "92A 116A GB262 GB263 GB264 GB285"),
    "imperative": Contrast("imperatives", "70A"),
    "conditional": Contrast("verbs after “if”", "94A"),
    "relative": Contrast("verbs of relative clauses"),
    "passive": Contrast("passive verbs", "107A GB147"),
    "first person": Contrast("verbs whose subject is “I”", "101A 102A GB089 GB090 GB091 GB092"),
    "second person": Contrast("verbs whose subject is “you”", "101A"),
    "plural subject": Contrast("verbs with a plural subject"),
    "object person": Contrast("verbs whose object is “me”", "102A GB093 GB094"),
}
