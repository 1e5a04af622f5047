"""Devices, saves and services, in Chromium and against the stand-ins for WeChat and Douyin."""

import json

import pytest

from support.hosting import SAVES, STEERED, VARIABLES, as_read, as_texts, asking, played
from support.logic import kept, logic
from support.pages import HIDE, STAND_IN, snapshot_has, steps_pass
from support.playing import BLACK, CAMERA
from support.scenes import node

LABEL = node("label", "ui.label", 'text="Hi"')
PAD = """const buttons = Array.from({ length: 17 }, () => ({ value: 0 }));
window.pad = { mapping: "standard", axes: [0, 0, 0, 0], buttons };
navigator.getGamepads = () => [null, pad, { mapping: "", axes: [1, 1], buttons: [{ value: 1 }] }];"""
SERVICES = (
    asking("advert", "1", 'wechat_unit="w", douyin_unit="d"'),
    asking("share", "2", 'text="I got {value}!"'),
    asking("sign_in", "3", 'url="https://game.example/in"'),
    asking("leaderboard", "4", 'board="top"'),
    asking("vibrate", "5"),
    asking("message", "6"),
)


def replay(studio, page):
    """What the page has recorded gives its digest in Python."""
    script, state, digest = page.evaluate("[magicengine.script(), magicengine.snapshot(), magicengine.digest()]")
    assert played(studio, script, state["steps"])[1][-1] == digest
    return script, state, digest


def test_a_page_is_played_recorded_and_saved(studio, visits):
    studio.scene(CAMERA, BLACK, *STEERED, *SERVICES, LABEL).build(target="web").one("build")
    url, page = visits.host(studio.package()).url, visits.page(locale="de-AT")
    page.add_init_script(PAD)
    page.context.new_cdp_session(page).send("Emulation.setSafeAreaInsetsOverride", {"insets": {"top": 12, "right": 3}})
    page.goto(f"{url}?record")
    page.evaluate("magicengine.ready")
    page.evaluate("pad.axes[1] = -1, pad.buttons[0].value = 1")
    snapshot_has(page, tilt_y=1, jumps=1)
    page.evaluate("pad.axes[1] = 0.1, pad.buttons[0].value = 0, pad.buttons[15].value = 1")
    snapshot_has(page, tilt_x=1, tilt_y=0)
    page.evaluate("pad.buttons[15].value = 0")
    page.mouse.move(40, 60)
    snapshot_has(page, at_x=0.25, taps=0)
    page.mouse.down()
    snapshot_has(page, taps=1)
    page.mouse.move(40, 75)
    snapshot_has(page, tilt_x=0, tilt_y=-0.5)
    page.mouse.up()

    page.evaluate("""() => {
      magicengine.provide({ advert: async ({ value }) => value, share() { throw new Error("no"); }, leaderboard() {} });
      addEventListener("message", ({ data }) => {
        if (data.magicengine !== "message") return;
        for (const by of [1, 2]) postMessage({ magicengine: "tell", id: data.id, value: data.value * by });
      });
      magicengine.tell("advert", 1000); // Only a message can be told.
    }""")
    for key in ("1", "2", "3", "4", "6", "Space"):
        page.keyboard.press(key)
    snapshot_has(
        page, advert_wins=151, share_losses=1, sign_in_losses=1, leaderboard_losses=1, message_wins=452, jumps=2
    )
    page.evaluate(HIDE, True)
    script, state, digest = replay(studio, page)
    assert {"language": "de-at"} in script and {"screen": [160, 120], "safe": [0, 12, 3, 0], "touch": False} in script

    page.goto(f"{url}?manual")
    assert page.evaluate("magicengine.ready.then(magicengine.snapshot)")["jumps"] == 0
    page.evaluate("([steps, script]) => magicengine.advance(steps, script)", [state["steps"], script])
    assert page.evaluate("magicengine.digest()") == digest
    page.reload()
    page.evaluate(
        "magicengine.ready.then(() => magicengine.advance(2, [{save: {jumps: 8}}, {input: 'jump', at: 0, hold: 1}]))"
    )
    assert page.evaluate("magicengine.snapshot().jumps") == 9
    page.goto(f"{url}index.html")
    assert page.evaluate("magicengine.ready.then(magicengine.snapshot)")["jumps"] == 2


def test_a_frame_exchanges_messages_only_with_the_origin_that_it_names(studio, visits):
    portal = visits.host({})
    origin = portal.url.removesuffix("/some/where/")
    shop = logic("shop", "service", f'kind=message, origin="{origin}"') + kept(paid="int")
    rule = logic(
        "m", "machine", start="request(message, 1); request(shop, 2)", step="if succeeded(shop) { paid = reply(shop) }"
    )
    studio.scene(CAMERA, BLACK, asking("message", "6"), shop, rule).build(target="web").one("build")
    portal.files["index.html"] = f"""<link rel="icon" href="data:,"><script>const heard = [];
    onmessage = ({{ data, source }}) => {{
      heard.push(data.id);
      for (const id of ["message", "shop"]) source.postMessage({{ magicengine: "tell", id, value: 7 }}, "*");
    }}</script><iframe src="{visits.host(studio.package()).url}"></iframe>""".encode()
    (page := visits.page()).goto(portal.url)
    page.frames[1].evaluate("magicengine.ready")
    snapshot_has(page.frames[1], paid=7, message_wins=0)
    assert page.evaluate("heard") == ["shop"]
    visits.said[:] = [text for text in visits.said if "does not match the recipient" not in text]


@pytest.mark.parametrize("vendor", ["wechat", "douyin"])
def test_a_mini_game_uses_its_hosts_services_and_storage(studio, visits, vendor):
    target = "wechat-android" if vendor == "wechat" else vendor
    other = logic("other", "service", 'kind=advert, wechat_unit="w2", douyin_unit="d2"')
    other += logic("ask", "input", 'keys=["7"]') + logic("asks", "machine", step="if pressed(ask) { request(other) }")
    studio.scene(CAMERA, BLACK, *STEERED, *SERVICES, other, LABEL).build(target=target).one("build")
    (page := visits.page()).goto(visits.host(studio.package() | STAND_IN).url)
    page.evaluate("""host.storage["magicengine:save"] = '{"format": 1, "version": 1, "values": {"jumps": 4}}'""")
    page.evaluate("(vendor) => launch({ record: '' }, vendor).then(() => magicengine.ready)", vendor)

    def press(*codes):
        page.evaluate(
            "(codes) => codes.forEach((code) => ['KeyDown', 'KeyUp'].map((name) => host.emit(name, { code })))", codes
        )

    press("Space", "Digit1", "Digit2", "Digit3", "Digit4", "Digit5")
    snapshot_has(page, jumps=5, share_wins=1, sign_in_wins=43, leaderboard_wins=1, vibrate_wins=1, advert_wins=0)
    calls = page.evaluate("host.calls")
    assert (calls["shareAppMessage"], calls["vibrateLong"]) == ({"title": "I got 150!"}, {})
    assert calls["request"] == {"url": "https://game.example/in", "method": "POST", "data": {"code": "a code"}}
    assert calls["createRewardedVideoAd"] == (
        {"adUnitId": "w", "multiton": True} if vendor == "wechat" else {"adUnitId": "d"}
    )
    assert calls["login"] == {}  # A score renews no login.
    if vendor == "wechat":
        (row,) = calls["setUserCloudStorage"]["KVDataList"]
        assert (row["key"], json.loads(row["value"])["wxgame"]["score"]) == ("top", 150)
    else:
        assert calls["setImRankData"] == {"dataType": 0, "value": "150", "priority": 0, "zoneId": "top"}
    page.evaluate("host.closeAdvert(false)")
    snapshot_has(page, advert_wins=0, advert_losses=1)
    press("Digit1")
    steps_pass(page)
    page.evaluate("host.closeAdvert(true)")
    snapshot_has(page, advert_wins=1, advert_losses=1)
    press("Digit7")
    steps_pass(page)
    assert page.evaluate("host.calls.createRewardedVideoAd.adUnitId") == f"{vendor[0]}2"
    page.evaluate("host.closeAdvert(true)")
    snapshot_has(page, advert_wins=1)
    page.evaluate("delete host.calls.login")
    press("Digit4")
    snapshot_has(page, leaderboard_wins=2)
    assert page.evaluate("host.calls.login") == {"wechat": None, "douyin": {"force": False}}[vendor]
    script, _, _ = replay(studio, page)
    assert {"screen": [160, 120], "safe": [10, 30, 10, 5], "touch": True} in script
    assert json.loads(page.evaluate("host.storage['magicengine:save']"))["values"] == {"jumps": 5}


def test_saves_are_opened_and_written_as_on_the_desktop(workbench):
    script = """const [{ Saves }, { valuesOf }] = [await load("systems/saves.js"), await load("logic/saved.js")];
    const [form, warn] = [{ name: "game", variables }, console.warn];
    const results = cases.map((stored) => {
      let count = 0;
      console.warn = () => count++;
      const ending = (key) => key.slice("magicengine:game:".length);
      const write = (key, text) => (stored[ending(key)] = text);
      const saves = new Saves({ read: (key) => stored[ending(key)], write });
      const words = saves.open(form);
      saves.keep(valuesOf(words, form).set("coins", 7));
      return [Object.fromEntries(words), stored, count];
    });
    console.warn = warn;
    return results;"""
    variables = [{"id": id, "type": type, "word": word} for id, (type, word) in VARIABLES.items()]
    results = workbench.run(script, variables=variables, cases=[as_texts(case[0]) for case in SAVES])
    for (_, *wanted), (words, stored, count) in zip(SAVES, results, strict=True):
        assert [words, as_read(stored, wanted[1]), count] == wanted


def test_a_late_reply_is_not_taken_for_that_of_a_newer_request(workbench):
    script = """const { Services } = await load("host/services.js");
    const [answers, advert, given] = [[], { id: "ad", kind: "advert", settings: {} }, new Map()];
    const services = new Services(() => ({ advert: () => new Promise((resolve) => answers.push(resolve)) }));
    services.ask({ ...advert });
    services.ask({ ...advert });
    answers[1](false);
    answers[0](true);
    await new Promise(setTimeout);
    services.deliver({ drivers: new Map([["services", { services: [advert] }]]) }, given);
    return [...given];"""
    assert workbench.run(script) == [["ad", [0, 0]]]
