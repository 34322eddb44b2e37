"""From English sentences to their lemmas, traits and pairs, with spaCy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from walsbench import WalsbenchError
from walsbench.toolkit import progress_bar
from walsbench_systems.aligned.english import (
    FUNCTION,
    NOUN,
    OTHER_CONTENT,
    PLACES,
    VERB,
    English,
)
from walsbench_systems.aligned.grammar import CONTRASTS, RELATIONS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_MODEL = "en_core_web_sm"
_NOUNS = {"NOUN", "PROPN"}
_KINDS = {"NOUN": NOUN, "PROPN": NOUN, "VERB": VERB, "ADJ": OTHER_CONTENT, "NUM": OTHER_CONTENT}
_PERSONAL = {"i", "me", "you", "he", "him", "she", "her", "we", "us", "they", "them"}
_DEMONSTRATIVES = {"this": "this", "these": "this", "that": "that", "those": "that"}
_QUANTIFIERS = {"all", "every", "many", "each"}
_NO_ADJECTIVES = {"other", "own", "same", "such", "few", "chief", "right", "left", "last", "next"}
_NO_ADJECTIVES |= {"first", "second", "third", "sixth", "seventh", "ninth", "very", "much", "full"}
_NO_ADJECTIVES |= {"whole", "certain", "jewish", "roman"}
"""What other languages seldom say with an adjective, or put elsewhere than their adjectives."""
_NO_POSSESSED = {"kind", "front", "rest", "number", "crowd", "sea", "city", "town", "land"}
_DEGREE_WORDS = {"very", "so", "too", "extremely", "exceedingly"}
_SUBORDINATORS = {"if", "because", "when", "while", "until", "before", "after", "although"}
_QUESTION_WORDS = {"what", "who", "whom", "where", "why", "how"}
_SUBJECTS = ("nsubj", "nsubjpass")


def parse(lines: Sequence[str]) -> English:
    try:
        import spacy

        parser = spacy.load(_MODEL, exclude=["ner"])
    except (ImportError, OSError):
        raise WalsbenchError(
            "Reading an English text of your own needs spaCy and its English model:\n"
            f"    pip install 'walsbench[english]'\n    python -m spacy download {_MODEL}"
        ) from None
    parsed = []
    with progress_bar("Parsing the English") as report:
        for sentence in parser.pipe(lines, batch_size=64):
            parsed.append(sentence)
            report(len(parsed), len(lines))
    return analyse(parsed)


def analyse(lines: Iterable[Doc]) -> English:
    lemmas: dict[str, int] = {}
    words: list[tuple[int, ...]] = []
    pairs: list[tuple[int, int, int]] = []
    relations = {name: at for at, name in enumerate(RELATIONS)}
    bits = {name: 1 << at for at, name in enumerate(CONTRASTS)}
    for line, parsed in enumerate(lines):
        tokens = sorted(filter(_is_word, parsed), key=_lemma)
        numbers = {token.i: at for at, token in enumerate(tokens, len(words))}
        for token in tokens:
            traits = _traits(token)
            lemma = lemmas.setdefault(_lemma(token), len(lemmas))
            place = PLACES * _clause(token).i // len(parsed)
            anchor = numbers.get(_anchor(token).i, numbers[token.i])
            has = sum(bits[name] for name, side in traits.items() if side)
            lacks = sum(bits[name] for name, side in traits.items() if side is False)
            words.append((line, lemma, _KINDS.get(token.pos_, FUNCTION), place, anchor, has, lacks))
            for relation, dependent in _dependents(token):
                if dependent.i in numbers:
                    pairs.append((relations[relation], numbers[dependent.i], numbers[token.i]))
    columns = (
        *np.array(words, np.intp).reshape(-1, 7).T,
        *np.array(pairs, np.intp).reshape(-1, 3).T,
    )
    return English(np.array(list(lemmas), str), *columns)


def _is_word(token: Token) -> bool:
    """What no language need translate by a word of its own is left to the traits."""
    if token.dep_ in ("aux", "auxpass"):
        return token.tag_ == "MD"
    return token.pos_ not in ("PUNCT", "SPACE", "SYM") and token.dep_ not in ("case", "prt", "expl")


def _lemma(token: Token) -> str:
    if token.dep_ == "neg":
        return "not"
    if token.lower_ in _DEMONSTRATIVES:
        return _DEMONSTRATIVES[token.lower_] if token.tag_ == "DT" else "that (of a clause)"
    return token.lower_ if token.pos_ == "PRON" else token.lemma_.lower()


def _clause(token: Token) -> Token:
    """The verb of its clause."""
    verbs = (x for x in (token, *token.ancestors) if x.pos_ in ("VERB", "AUX") and x.dep_ != "aux")
    return next(verbs, token)


def _anchor(token: Token) -> Token:
    if token.pos_ == "ADP":
        return _child(token, "pobj") or token.head
    if token.pos_ == "VERB" and token.dep_ not in ("relcl", "xcomp", "amod", "acl"):
        return token
    return token.head.head if token.dep_ == "pobj" else token.head


def _child(token: Token, *roles: str) -> Token | None:
    return next((child for child in token.children if child.dep_ in roles), None)


def _in_question(token: Token) -> bool:
    marks = (x.text for x in token.doc[token.i :] if x.text in (".", "?", "!", ";", ":", "“"))
    return next(marks, "") == "?"


def _dependents(head: Token) -> Iterator[tuple[str, Token]]:
    """The words whose order is counted against this one, each with its relation."""
    if head.pos_ in _NOUNS:
        yield from _of_noun(head)
    elif head.pos_ == "VERB":
        yield from _of_verb(head)
    elif head.pos_ in ("ADJ", "ADV"):
        yield from (("degree word", x) for x in head.children if x.lower_ in _DEGREE_WORDS)


def _of_noun(noun: Token) -> Iterator[tuple[str, Token]]:
    if noun.dep_ == "pobj" and noun.head.pos_ == "ADP" and noun.head.lower_ not in ("of", "for"):
        yield "adposition", noun.head
    if noun.dep_ == "dobj" and (subject := _child(noun.head, "nsubj")) and subject.pos_ in _NOUNS:
        yield "subject and object", subject
    if noun.dep_ == "nsubj" and (predicate := _child(noun.head, "attr", "acomp")):
        yield "predicate", predicate
    if possessor := _possessor(noun):
        yield "genitive" if possessor.pos_ in _NOUNS else "possessive pronoun", possessor
    for child in noun.children:
        if child.lower_ in _QUANTIFIERS:
            yield "quantifier", child
        elif child.dep_ == "det" and child.lower_ in _DEMONSTRATIVES:
            yield "demonstrative", child
        elif child.dep_ == "amod" and child.tag_ == "JJ" and child.lower_ not in _NO_ADJECTIVES:
            yield "adjective", child
        elif child.dep_ == "nummod" and child.lower_ != "one":
            yield "numeral", child
        elif child.dep_ == "relcl" and child.pos_ == "VERB" and noun.pos_ == "NOUN":
            yield "relative clause", child
        elif child.dep_ == "compound" and child.lower_ in ("king", "lord", "prophet", "governor"):
            yield "title", child


def _possessor(noun: Token) -> Token | None:
    if possessor := _child(noun, "poss"):
        return possessor
    phrases = (_child(x, "pobj") for x in noun.children if x.lower_ == "of")
    possessor = next(phrases, None)
    owns = possessor and possessor.pos_ in _NOUNS and _lemma(noun) not in _NO_POSSESSED
    return possessor if owns else None


def _of_verb(verb: Token) -> Iterator[tuple[str, Token]]:
    for child in verb.children:
        role, is_noun, lemma = child.dep_, child.pos_ in _NOUNS, _lemma(child)
        if child.tag_ in ("WP", "WDT") and verb.dep_ == "relcl":
            yield "relative pronoun", child
        elif lemma in _QUESTION_WORDS and role != "nsubj" and _in_question(verb):
            yield "question word", child
        elif lemma in _SUBORDINATORS and role in ("mark", "advmod"):
            yield "subordinator", child
        elif role == "nsubj" and is_noun:
            is_transitive = _child(verb, "dobj")
            if is_transitive or not _child(verb, "ccomp", "xcomp"):
                yield "subject" if is_transitive else "intransitive subject", child
        elif role == "dobj" and is_noun and verb.lemma_ != "have":
            yield "object", child
        elif role in ("nsubj", "dobj") and lemma in _PERSONAL:
            yield "subject pronoun" if role == "nsubj" else "object pronoun", child
        elif role in ("prep", "dative") and (noun := _child(child, "pobj")):
            if noun.pos_ in _NOUNS:
                yield "oblique", noun
        elif role == "neg":
            yield "negator", child
        elif role == "aux" and child.tag_ == "MD":
            yield "auxiliary", child
        elif role == "xcomp" and child.pos_ == "VERB":
            yield "infinitive", child
        elif role == "advmod" and (lemma.endswith("ly") or lemma == "again"):
            yield "adverb", child


def _traits(token: Token) -> dict[str, bool | None]:
    """By contrast, which side of it the word is on. `None` is neither."""
    if token.pos_ in _NOUNS:
        return _case_traits(token) | (_noun_traits(token) if token.pos_ == "NOUN" else {})
    return _verb_traits(token) if token.pos_ == "VERB" else {}


def _side(has: object, lacks: object) -> bool | None:
    return True if has else False if lacks else None


def _case_traits(noun: Token) -> dict[str, bool | None]:
    is_subject, is_object = noun.dep_ == "nsubj", noun.dep_ == "dobj"
    is_agent = is_subject and _child(noun.head, "dobj", "ccomp")
    adposition = noun.head.lower_ if noun.dep_ == "pobj" else ""
    is_core = is_subject or is_object
    return {
        "accusative": _side(is_object, is_subject),
        "ergative": _side(is_agent, is_core),
        "oblique": _side(adposition not in ("", "of"), is_core),
        "locative": _side(adposition in ("in", "on", "at"), is_core),
        "dative": _side(adposition == "to", is_core),
        "comitative": _side(adposition == "with", is_core),
        "possessor": _side(noun.dep_ == "poss" or adposition == "of", is_core),
    }


def _noun_traits(noun: Token) -> dict[str, bool | None]:
    determiner, possessor = _child(noun, "det"), _possessor(noun)
    article = determiner.lower_ if determiner else ""
    owner = possessor.lower_ if possessor else ""
    is_indefinite = article in ("a", "an")
    return {
        "plural": noun.tag_ == "NNS",
        "definite": _side(article == "the" and not owner, is_indefinite or not (article or owner)),
        "indefinite": is_indefinite if noun.tag_ == "NN" else None,
        "demonstrative": article in _DEMONSTRATIVES,
        "possessed": _side(possessor and possessor.pos_ in _NOUNS, not owner),
        "my": owner == "my",
        "your": owner == "your",
    }


def _verb_traits(verb: Token) -> dict[str, bool | None]:
    subject, patient = _child(verb, *_SUBJECTS), _child(verb, "dobj", "dative")
    person = _lemma(subject) if subject else ""
    finite = _child(verb, "aux", "auxpass") or verb
    is_future = finite.lower_ in ("will", "shall")
    is_present = finite.tag_ in ("VBZ", "VBP") and verb.tag_ != "VBN"
    is_third = subject and (person in ("he", "she") or subject.tag_ in ("NN", "NNP"))
    is_command = verb.tag_ == "VB" and not subject and finite.lower_ in (verb.lower_, "do")
    is_inverted = subject and finite.i < subject.i < verb.i
    has_question_word = any(x.tag_.startswith("W") for x in verb.children)
    return {
        "past": _side(finite.tag_ == "VBD", is_present or is_future),
        "future": _side(is_future, is_present or finite.tag_ == "VBD"),
        "negative": bool(_child(verb, "neg")),
        "question": _side(is_inverted and not has_question_word, subject and not is_inverted),
        "imperative": _side(is_command and verb.dep_ in ("ROOT", "ccomp"), subject),
        "conditional": any(x.lower_ == "if" for x in verb.children),
        "relative": verb.dep_ == "relcl",
        "passive": bool(_child(verb, "auxpass")),
        "first person": _side(person == "i", is_third),
        "second person": _side(person == "you", is_third),
        "plural subject": _side(person == "they" or (subject and subject.tag_ == "NNS"), is_third),
        "object person": _side(patient and patient.lower_ == "me", patient),
    }
