"""The same three relations as inflection.toml, on the same inputs, for gemtest."""

import random
import string

import gemtest
import inflection

GROUPS = 3000
rng = random.Random(0)
WORDS = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8))) + rng.choice("gkb") for _ in range(GROUPS)]

idempotent = gemtest.create_metamorphic_relation(name="idempotent", data=WORDS, relation=gemtest.equality)
prefixed = gemtest.create_metamorphic_relation(name="prefixed", data=WORDS)
periodic = gemtest.create_metamorphic_relation(
    name="periodic", data=rng.sample(range(10**6), GROUPS), relation=gemtest.equality
)


@gemtest.transformation(idempotent)
def plural(word):
    return inflection.pluralize(word)


@gemtest.transformation(prefixed)
def with_prefix(word):
    return "big " + word


@gemtest.relation(prefixed)
def keeps_prefix(source, follow_up):
    return follow_up == "big " + source


@gemtest.transformation(periodic)
def next_hundred(number):
    return number + 100


@gemtest.system_under_test(idempotent, prefixed)
def test_pluralize(word):
    return inflection.pluralize(word)


@gemtest.system_under_test(periodic)
def test_ordinal(number):
    return inflection.ordinal(number)
