"""A running game, carried into a newer build of its scene."""

from magicengine.engine.pack.package import open_package
from support.logic import after, kept, logic, session_of
from support.scenes import box, node

SHOWN = kept(v_seen="fixed")


def rebuilt(studio, session, *nodes):
    said = studio.scene(*nodes).build()
    assert said.status == 0, said.diagnostics
    return session.continued(open_package(studio.root / "out", "out"))


def test_the_same_build_goes_on_as_if_nothing_had_happened(studio):
    nodes = (
        SHOWN,
        box("n_drop"),
        logic("t", "template", "node=n_drop, copies=5"),
        logic("m", "machine", step="if steps % 4 == 1 { spawn(n_drop, random(), 3) }"),
        logic(
            "m_drop", "machine", "node=n_drop", step="self.y -= 0.3; v_seen += self.x; if self.y < 0 { despawn(self) }"
        ),
    )
    session = session_of(studio, *nodes, seed=4)
    after(session, 14)
    later = rebuilt(studio, session, *nodes)
    assert after(later, 30) == after(session, 30) and later.digest() == session.digest()


def test_actors_keep_their_state_and_their_names_when_records_grow_and_move(studio):
    world = (
        SHOWN,
        box("n_first", "position=[7, 0, 0]"),
        node("n_cart", "group"),
        box("n_load", "parent=n_cart, position=[1, 0, 2]"),
        box("n_drop"),
        logic("t", "template", "node=n_drop, copies=3"),
        logic("v_pet", "var", "type=actor"),
        logic("v_age", "var", "type=int, scope=actor"),
    )
    start = "spawn(n_drop); v_pet = spawn(n_drop, 5, 0); n_cart.x = 100"
    session = session_of(studio, *world, logic("m", "machine", start=start, step="v_pet.v_age += 1"))
    after(session, 3)
    step = "v_seen = v_pet.v_age * v_pet.v_size + v_pet.x + n_first.x + n_load.world_x + count(n_drop) * 1000"
    more = logic("v_size", "var", "type=fixed, scope=actor, value=0.5")
    later = rebuilt(studio, session, more, *world, logic("m", "machine", start=start, step=step))
    assert after(later, 1) == {"scene": "room", "steps": 4, "ended": False, "v_seen": 1.5 + 5 + 7 + 101 + 2000}


def test_an_edited_value_shows_unless_the_game_has_changed_it(studio):
    def nodes(speed, gone):
        variables = logic("v_speed", "var", f"type=int, value={speed}") + logic("v_gone", "var", gone)
        return SHOWN, variables, logic("m", "machine", step="v_gone += v_speed; v_seen = v_gone")

    session = session_of(studio, *nodes(1, "type=int"))
    after(session, 3)
    later = rebuilt(studio, session, *nodes(10, "type=int, value=500"))
    assert after(later, 1)["v_seen"] == 13
    assert after(rebuilt(studio, later, *nodes(10, "type=fixed, value=0.5")), 1)["v_seen"] == 10.5


def test_a_machine_stays_in_its_state_and_begins_again_if_that_is_gone(studio):
    def nodes(*more):
        return (
            SHOWN,
            logic("m", "machine"),
            *more,
            logic("s_idle", "state", "machine=m, initial=true", step="v_seen = 1"),
        )

    def running(seen):
        return logic("s_run", "state", "machine=m", step=f"v_seen = {seen}") + logic(
            "t", "transition", "to=s_run", when="steps == 2"
        )

    session = session_of(studio, *nodes(running(2)))
    assert after(session, 3)["v_seen"] == 2
    later = rebuilt(studio, session, *nodes(logic("s_new", "state", "machine=m", step="v_seen = 9"), running(3)))
    assert after(later, 1)["v_seen"] == 3
    assert after(rebuilt(studio, later, *nodes()), 1)["v_seen"] == 1


def test_another_world_or_a_game_that_has_ended_is_not_carried(studio):
    rule = logic("m", "machine", step="if steps == 2 { end() }")
    session = session_of(studio, box("n_wall"), rule)
    assert rebuilt(studio, session, box("n_wall", "position=[1, 0, 0]"), rule) is None
    after(session, 2)
    assert rebuilt(studio, session, box("n_wall"), rule) is None
