from support.browser import browser, visits  # noqa: F401
from support.models import png
from support.solids import box, glb
from support.vaults import add

ODD = '"><img src=x onerror=alert(1)></script>'


def test_the_page_works_offline_filters_and_keeps_names_as_text(studio, visits):  # noqa: F811
    add(studio, {"crate.glb": glb(box())}, "--tag", "木头")
    add(studio, {"odd.glb": glb(box()[:2])}, "--name", ODD, "--tag", ODD, "--description", ODD, "--source", ODD)
    add(studio, {"grass.png": png()}, "--licence", "MIT")
    assert studio.me("vault", "gallery").status == 0
    page = visits.page(offline=True)
    page.goto((studio.root / "gallery.html").as_uri())

    def shown():
        return sorted(page.locator(".gallery > li:not([hidden]) h3").all_text_contents())

    assert shown() == [ODD, "crate", "grass"]
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [192] * 3
    page.fill("#tri", "5")
    assert shown() == [ODD, "grass"]
    page.select_option("#licence", "MIT")
    assert (shown(), page.text_content("#count")) == (["grass"], "1 of 3")
    page.evaluate("document.forms[0].reset()")
    page.fill("#words", "木 CRA")
    assert shown() == ["crate"]


def test_the_page_replaces_no_other_file(studio):
    studio.write({"gallery.html": "mine"})
    assert studio.me("vault", "gallery").faults == [("file/exists", "gallery.html")]
