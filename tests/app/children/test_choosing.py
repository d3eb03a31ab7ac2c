"""Lists of names, groups and animals."""

import pytest
from weeks import add, seat

from cocotaki.app.children.choosing import listed_names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ann\r\n\r\n  Ben  K. \n" + "מיכל", ["Ann", "Ben K.", "מיכל"]),
        ("\ufeffAnn, Ben; Cy,", ["Ann", "Ben", "Cy"]),
        ("Class 1a:\n1. Ann\n2) Ben 2\n- Cy\n• Dee", ["Ann", "Ben 2", "Cy", "Dee"]),
        ("1\tAnn\tLee\t03.04.2020\tlee@example.org\n2\tBen\t\t", ["Ann Lee", "Ben"]),
        ("Ann;3 Apr 2020\nBen;11. Mai 2020", ["Ann", "Ben"]),
        ('"Lee, Ann"\n"Roe";"Ben"', ["Lee Ann", "Roe Ben"]),
        ("Maximilian Schneider-Wolf", ["Maximilian S."]),
    ],
)
def test_a_list_is_read_as_people_paste_it(text, names):
    assert listed_names(text) == names


@pytest.mark.parametrize(
    ("text", "cause"), [(" \n12\n", "no name"), ("Ann\nClass: 1a", '"Class: 1a" cannot'), ("x" * 21, "20")]
)
def test_a_list_that_cannot_be_read_is_refused_with_its_cause(client, text, cause):
    assert cause in client.post("/api/children/read", json={"text": text}).json()["error"]


def test_a_class_of_thirty_has_thirty_animals_and_takes_in_those_who_were_known(client, host):
    seat(client, "Ben")
    client.post("/api/settings", json={"groups": [{"name": "1a"}]})
    for _ in range(2):
        add(client, "\n".join(["Ben", "Ben", *(f"Child {number}" for number in range(28))]), "1a")
    seat(client)
    children = host.settings.children
    assert [child.name for child in children[:3]] == ["Ben", "Ben 2", "Child 0"]
    assert len(children) == len({child.animal for child in children}) == len(host.settings.groups[0].children) == 30
    client.post("/api/settings", json={"groups": []})
    assert host.settings.children == children


def test_a_latecomer_gets_an_animal_that_his_group_lacks(client, host):
    client.post("/api/settings", json={"groups": [{"name": "1a"}, {"name": "1b"}]})
    for group in ("1a", "1b"):
        add(client, "\n".join(f"{group} child {number}" for number in range(30)), group)
    add(client, "Late\nLater", "1a")
    animals = {child.id: child.animal for child in host.settings.children}
    assert [len({animals[id_] for id_ in group.children}) for group in host.settings.groups] == [32, 30]


def test_a_companions_animal_cannot_be_taken(client, host):
    seat(client, "Ann", "Ben")
    add(client, "Cy")

    def choose(name, **choices):
        return client.post(f"/api/children/{host.settings.child(name).id}", json=choices).json()

    assert choose("Ben", animal="fox") == {"error": "That is Ann's animal."}
    assert "no animal" in choose("Ben", animal="cow")["error"]
    assert "'limit'" in choose("Ben", limit="few")["error"]
    assert (choose("Ben", animal="owl"), choose("Cy", animal="fox")) == (None, None)
    assert [child.animal for child in host.settings.children] == ["fox", "owl", "fox"]


def test_a_limit_that_was_set_by_hand_outlasts_another_level(client, host):
    seat(client, "Ann", "Ben", limit=20)
    client.post(f"/api/children/{host.settings.child('Ann').id}", json={"level": "learning"})
    assert host.settings.child("Ann").terms == {"level": "learning", "limit": 20}


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("settings", {"groups": [{"name": "1a"}, {"name": " 1A"}]}, "1A already"),
        ("settings", {"groups": [{"name": " "}]}, "1 to 40"),
        ("settings", {"children": [{"name": "Ann"}, {"name": "ann"}]}, "already"),
        ("children", {"children": [{"name": "Ann"}], "group": "gone"}, "no longer there"),
        ("children", {"children": [{"name": "Ann", "id": "gone"}]}, "no longer know"),
        ("children/gone/erase", {}, "no longer know"),
    ],
)
def test_what_cannot_be_is_refused_and_changes_nothing(client, host, route, body, cause):
    assert cause in client.post(f"/api/{route}", json=body).json()["error"]
    assert (host.settings.children, host.settings.groups) == ((), ())
