import pytest

from sourcemark.domain.spec import Field
from sourcemark.normalize import compare, names

NAME = Field("seller", "text")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ALDERMOOR LINEN LTD.", "Aldermoor Linen Limited"),
        ("Société Générale d’Étain S.A.", "SOCIETE GENERALE D'ETAIN Société Anonyme"),
        ("Müller GmbH & Co. KG", "MUELLER G.m.b.H. und Co KG"),
        ("Müller GmbH", "Muller Gesellschaft mit beschränkter Haftung"),
        ("Łódź Straße Sp. z o.o.", "Lodz Strasse sp zoo"),
        ("Smith & Sons Pty. Ltd.", "Smith and Sons Proprietary Limited"),
        ("Acme, Inc.", "Acme Incorporated"),
        ("José Núñez-Peña", "JOSE NUNEZ PENA"),
    ],
)
def test_spellings_of_one_name_agree(one, other):
    assert len(set(compare.sides(NAME, [one, other]))) == 1
    assert len(set(compare.sides(NAME, [other, one]))) == 1
    assert names.nearly(one, other) is None


@pytest.mark.parametrize(
    ("one", "other", "near"),
    [
        ("Aldermoor Linen Ltd", "Aldermoor Linen GmbH", True),
        ("Aldermoor Linen Ltd", "Aldermoor Linen", True),
        ("Aldermoor Linen Ltd", "Aldermoor Liner Limited", True),
        ("Aldermoor Linen Ltd", "Aldermor Linen Ltd", True),
        ("Muller AG", "Mueller AG", True),
        ("Fund 12 LP", "Fund 13 LP", False),
        ("Aldermoor Linen Ltd", "Aldermoor Holdings Ltd", False),
        ("ガス株式会社", "カス株式会社", True),
    ],
)
def test_names_that_differ_never_agree(one, other, near):
    assert compare.sides(NAME, [one, other]) == [0, 1]
    assert bool(names.nearly(one, other)) == near
