#!/usr/bin/env python3
"""Writes the synthetic English-German sample corpus in data/sample from a small grammar."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

SIZES = {"test": 200, "valid": 200, "train": 4000}


class Pair(NamedTuple):
    en: str
    de: str


class Noun(NamedTuple):
    en: str
    en_plural: str
    gender: str
    de: str
    de_plural: str
    adjectives: list[Pair]


class Verb(NamedTuple):
    en: list[str]  # plain form, third person, participle
    de: list[str]  # infinitive, third person, participle
    objects: list[Noun]
    case: str = "acc"
    particle: str = ""  # of a separable verb
    auxiliary: Pair = Pair("has have", "hat haben")  # of the perfect, singular and plural
    has_recipient: bool = False
    has_place: bool = True


def pairs(table: str) -> list[Pair]:
    return [Pair(*entry.strip().split("=")) for entry in table.split(",")]


def nouns(adjectives: str, *entries: str) -> list[Noun]:
    rows = (entry.split() for entry in entries)
    return [Noun(a, b, gender, c, d, pairs(adjectives)) for a, b, gender, c, d in rows]


def forms(en: str, de: str) -> tuple[list[str], list[str]]:
    return en.split(), de.split()


ADULTS = nouns(
    "old=alt, young=jung, tired=müd, friendly=freundlich, clever=klug, sad=traurig",
    "man men m Mann Männer",
    "woman women f Frau Frauen",
    "teacher teachers m Lehrer Lehrer",
    "doctor doctors m Arzt Ärzte",
    "baker bakers m Bäcker Bäcker",
    "guest guests m Gast Gäste",
    "student students m Student Studenten",
    "neighbour neighbours m Nachbar Nachbarn",
    "aunt aunts f Tante Tanten",
    "sister sisters f Schwester Schwestern",
)
PEOPLE = ADULTS + nouns(
    "small=klein, tired=müd, clever=klug, happy=glücklich",
    "child children n Kind Kinder",
    "girl girls n Mädchen Mädchen",
    "boy boys m Junge Jungen",
)
ANIMALS = nouns(
    "small=klein, big=groß, black=schwarz, white=weiß, hungry=hungrig",
    "dog dogs m Hund Hunde",
    "cat cats f Katze Katzen",
    "horse horses n Pferd Pferde",
    "bird birds m Vogel Vögel",
    "goat goats f Ziege Ziegen",
)
FOOD = nouns(
    "fresh=frisch, sweet=süß, small=klein, big=groß",
    "apple apples m Apfel Äpfel",
    "cake cakes m Kuchen Kuchen",
    "pear pears f Birne Birnen",
    "roll rolls n Brötchen Brötchen",
)
TEXTS = nouns(
    "long=lang, short=kurz, new=neu, funny=lustig",
    "book books n Buch Bücher",
    "letter letters m Brief Briefe",
    "story stories f Geschichte Geschichten",
    "poem poems n Gedicht Gedichte",
)
THINGS = nouns(
    "red=rot, blue=blau, green=grün, new=neu, old=alt, heavy=schwer",
    "bag bags f Tasche Taschen",
    "chair chairs m Stuhl Stühle",
    "bicycle bicycles n Fahrrad Fahrräder",
    "lamp lamps f Lampe Lampen",
    "suitcase suitcases m Koffer Koffer",
)
ROOMS = nouns(
    "small=klein, big=groß, dirty=schmutzig",
    "room rooms n Zimmer Zimmer",
    "flat flats f Wohnung Wohnungen",
    "cellar cellars m Keller Keller",
)
# These take their plural form in every case but the nominative singular.
WEAK_NOUNS = {"Student", "Nachbar", "Junge"}

BE = Pair("has have", "ist sind")
VERBS = [
    Verb(*forms("see sees seen", "sehen sieht gesehen"), PEOPLE + ANIMALS),
    Verb(*forms("find finds found", "finden findet gefunden"), THINGS + ANIMALS),
    Verb(*forms("buy buys bought", "kaufen kauft gekauft"), THINGS + FOOD, has_place=False),
    Verb(*forms("sell sells sold", "verkaufen verkauft verkauft"), THINGS + FOOD),
    Verb(*forms("eat eats eaten", "essen isst gegessen"), FOOD),
    Verb(*forms("read reads read", "lesen liest gelesen"), TEXTS),
    Verb(*forms("write writes written", "schreiben schreibt geschrieben"), TEXTS),
    Verb(*forms("feed feeds fed", "füttern füttert gefüttert"), ANIMALS),
    Verb(*forms("repair repairs repaired", "reparieren repariert repariert"), THINGS),
    Verb(*forms("visit visits visited", "besuchen besucht besucht"), PEOPLE, has_place=False),
    Verb(*forms("help helps helped", "helfen hilft geholfen"), PEOPLE, case="dat"),
    Verb(*forms("thank thanks thanked", "danken dankt gedankt"), PEOPLE, case="dat"),
    Verb(*forms("give gives given", "geben gibt gegeben"), FOOD + THINGS, has_recipient=True),
    Verb(*forms("show shows shown", "zeigen zeigt gezeigt"), TEXTS + THINGS, has_recipient=True),
    Verb(*forms("call calls called", "rufen ruft gerufen"), PEOPLE, particle="an", has_place=False),
    Verb(
        *forms("invite invites invited", "laden lädt geladen"),
        PEOPLE,
        particle="ein",
        has_place=False,
    ),
    Verb(
        *forms("tidy tidies tidied", "räumen räumt geräumt"), ROOMS, particle="auf", has_place=False
    ),
    Verb(*forms("collect collects collected", "holen holt geholt"), THINGS, particle="ab"),
    Verb(*forms("sleep sleeps slept", "schlafen schläft geschlafen"), []),
    Verb(*forms("work works worked", "arbeiten arbeitet gearbeitet"), []),
    Verb(*forms("sing sings sung", "singen singt gesungen"), []),
    Verb(*forms("wait waits waited", "warten wartet gewartet"), []),
    Verb(*forms("stay stays stayed", "bleiben bleibt geblieben"), [], auxiliary=BE),
    Verb(
        *forms("arrive arrives arrived", "kommen kommt gekommen"),
        [],
        particle="an",
        auxiliary=BE,
        has_place=False,
    ),
]
# The singular and the plural.
MODALS = pairs("can can=kann können, should should=soll sollen, may may=darf dürfen")
PLACES = pairs(
    "in the garden=im Garten, in the park=im Park, in the kitchen=in der Küche,"
    "at the station=am Bahnhof, behind the house=hinter dem Haus, at the market=auf dem Markt"
)
OPENERS = pairs(
    "today=heute, now=jetzt, perhaps=vielleicht, of course=natürlich, this time=diesmal"
)
CONJUNCTIONS = pairs("because=weil, although=obwohl, if=wenn")
REPORTS = pairs("I know=ich weiß, we hope=wir hoffen, she says=sie sagt, he thinks=er glaubt")
PRONOUNS = [(Pair("he", "er"), False), (Pair("she", "sie"), False), (Pair("we", "wir"), True)]

# By case, for the masculine, feminine, neuter and plural.
DEFINITE = {"nom": "der die das die", "acc": "den die das die", "dat": "dem der dem den"}
EIN_ENDINGS = {"nom": "- e - e", "acc": "en e - e", "dat": "em er em en"}
WEAK_ENDINGS = {"nom": "e e e en", "acc": "en e e en", "dat": "en en en en"}
MIXED_ENDINGS = {"nom": "er e es en", "acc": "en e es en", "dat": "en en en en"}


def join(*words: str) -> str:
    return " ".join(word for word in words if word)


def maybe(rng: Random, chance: float, choices: list[Pair]) -> Pair:
    return rng.choice(choices) if rng.random() < chance else Pair("", "")


def noun_phrase(rng: Random, noun: Noun, case: str, plural: bool, determiner: str) -> Pair:
    def look_up(table: dict[str, str]) -> str:
        return table[case].split()["mfnp".index("p" if plural else noun.gender)].strip("-")

    adjective = maybe(rng, 0.3, noun.adjectives)
    if determiner == "the":
        article, ending = look_up(DEFINITE), look_up(WEAK_ENDINGS)
    else:
        stem = {"a": "ein", "not a": "kein", "my": "mein", "our": "unser"}[determiner]
        article, ending = stem + look_up(EIN_ENDINGS), look_up(MIXED_ENDINGS)
    head = noun.de_plural if plural or (noun.de in WEAK_NOUNS and case != "nom") else noun.de
    if plural and case == "dat" and not head.endswith("n"):
        head += "n"
    english = join(adjective.en, noun.en_plural if plural else noun.en)
    if determiner in ("a", "not a"):  # the English "not" stands by the verb
        determiner = "an" if english[0] in "aeiou" else "a"
    return Pair(
        join(determiner, english), join(article, adjective.de and adjective.de + ending, head)
    )


def definite_phrase(rng: Random, choices: list[Noun], case: str, plural: bool) -> Pair:
    noun = rng.choice(choices)
    owners = [] if noun.de in ("Mann", "Frau") else ["my", "our"]  # those would be spouses
    return noun_phrase(rng, noun, case, plural, rng.choice(["the"] * 5 + owners))


@dataclass
class Clause:
    """A clause in the parts that the two languages put in different orders."""

    subject: Pair
    en_auxiliary: str  # as in a question
    en_after_auxiliary: str
    en_predicate: str  # as in a statement
    finite: str
    middle: str
    particle: str
    non_finite: str

    def english(self) -> str:
        return join(self.subject.en, self.en_predicate)

    def verb_first(self) -> str:
        return join(self.finite, self.subject.de, self.middle, self.particle, self.non_finite)

    def verb_second(self) -> str:
        return join(self.subject.de, self.finite, self.middle, self.particle, self.non_finite)

    def verb_last(self) -> str:
        return join(self.subject.de, self.middle, self.non_finite, self.particle + self.finite)


def complements(rng: Random, verb: Verb, negated: bool, brief: bool) -> Pair:
    """The objects and the place, with the German negation where it belongs among them."""
    recipient = thing = Pair("", "")
    if verb.has_recipient:
        recipient = definite_phrase(rng, PEOPLE, "dat", rng.random() < 0.3)
    has_place = verb.has_place and not verb.has_recipient and not (brief and verb.objects)
    place = maybe(rng, 0.3 if verb.objects else 0.8, PLACES) if has_place else Pair("", "")
    negation = "nicht" if negated else ""
    if verb.objects and rng.random() < 0.6:
        thing = definite_phrase(rng, verb.objects, verb.case, rng.random() < 0.3)
    elif verb.objects:
        noun = rng.choice(verb.objects)
        thing = noun_phrase(rng, noun, verb.case, False, "not a" if negated else "a")
        # An indefinite object follows the place.
        return Pair(join(recipient.en, thing.en, place.en), join(recipient.de, place.de, thing.de))
    return Pair(
        join(recipient.en, thing.en, place.en), join(recipient.de, thing.de, negation, place.de)
    )


def clause(rng: Random, brief: bool = False, may_negate: bool = True) -> Clause:
    verb = rng.choice(VERBS)
    if rng.random() < (0.6 if brief else 0.25):
        subject, plural = rng.choice(PRONOUNS)
    else:
        plural = rng.random() < 0.3
        subject = definite_phrase(rng, PEOPLE, "nom", plural)
    negated = may_negate and rng.random() < 0.2
    rest = complements(rng, verb, negated, brief)

    tense = rng.choices(["present", "modal", "perfect"], [2, 1, 1])[0]
    if tense == "present":
        auxiliary, main = "do" if plural else "does", verb.en[0]
        finite, particle, non_finite = verb.de[not plural], verb.particle, ""
    else:
        helper, form = (rng.choice(MODALS), 0) if tense == "modal" else (verb.auxiliary, 2)
        auxiliary, main = helper.en.split()[plural], verb.en[form]
        finite, particle, non_finite = helper.de.split()[plural], "", verb.particle + verb.de[form]

    if negated:
        verbs = join("cannot" if auxiliary == "can" else f"{auxiliary} not", main)
    else:
        verbs = verb.en[not plural] if tense == "present" else join(auxiliary, main)
    asked, stated = join(main, rest.en), join(verbs, rest.en)
    return Clause(subject, auxiliary, asked, stated, finite, rest.de, particle, non_finite)


def statement(rng: Random) -> Pair:
    main = clause(rng)
    return Pair(f"{main.english()}.", f"{main.verb_second()}.")


def fronted(rng: Random) -> Pair:
    opener, main = rng.choice(OPENERS), clause(rng)
    return Pair(f"{opener.en} {main.english()}.", f"{opener.de} {main.verb_first()}.")


def question(rng: Random) -> Pair:
    opener, main = maybe(rng, 0.4, pairs("why=warum")), clause(rng, may_negate=False)
    english = join(opener.en, main.en_auxiliary, main.subject.en, main.en_after_auxiliary)
    return Pair(f"{english}?", f"{join(opener.de, main.verb_first())}?")


def report(rng: Random) -> Pair:
    opener, inner = rng.choice(REPORTS), clause(rng)
    return Pair(f"{opener.en} that {inner.english()}.", f"{opener.de}, dass {inner.verb_last()}.")


def two_clauses(rng: Random) -> Pair:
    link, main, inner = rng.choice(CONJUNCTIONS), clause(rng, brief=True), clause(rng, brief=True)
    en, de = f"{link.en} {inner.english()}", f"{link.de} {inner.verb_last()}"
    if rng.random() < 0.5:
        return Pair(f"{en}, {main.english()}.", f"{de}, {main.verb_first()}.")
    return Pair(f"{main.english()} {en}.", f"{main.verb_second()}, {de}.")


def corpus(rng: Random, size: int) -> list[Pair]:
    """Sentence pairs of which no side occurs twice."""
    kinds = [statement] * 3 + [fronted] * 2 + [question, report, two_clauses]
    sentences: list[Pair] = []
    seen: set[str] = set()
    while len(sentences) < size:
        pair = Pair(*(text[0].upper() + text[1:] for text in rng.choice(kinds)(rng)))
        if seen.isdisjoint(pair):
            seen.update(pair)
            sentences.append(pair)
    rng.shuffle(sentences)  # short sentences run out first, and every split should have them
    return sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "data" / "sample")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    arguments.out.mkdir(parents=True, exist_ok=True)
    sentences = corpus(Random(arguments.seed), sum(SIZES.values()))
    for split, size in SIZES.items():
        taken, sentences = sentences[:size], sentences[size:]
        for side, language in enumerate(Pair._fields):
            text = "".join(f"{pair[side]}\n" for pair in taken)
            (arguments.out / f"{split}.{language}").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
