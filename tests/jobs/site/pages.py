"""Reading a page as its reader would, and leagues to put on it."""

from urllib.parse import urlencode

import polars as pl

from levelrank.games.simulate import simulate_league

MARKUP = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    '"><svg onload=alert(3)>',
    "<!--<script>",
    "{{ 7 * 7 }} &amp; ${x}",
    "../a#b?c=d&e%20+f",
    "Škoda " + "W" * 150,
    "__proto__",
]


def league_of(names, seed=3, **settings):
    games = simulate_league(len(names), seed=seed, **settings)[0]
    simulated = sorted({*games["home"], *games["away"]})
    return games.with_columns(pl.col("home", "away").replace(simulated, names))


def marked_up():
    """Eight teams named in markup, with a mistyped score on line 7."""
    games = league_of(MARKUP)
    games[5, "home_score"] += 200
    return games


def go(page, view, /, **values):
    """Change the address, and wait for its view."""
    page.evaluate(
        """(hash) => new Promise((done) => {
            if (location.hash === hash) return done();
            addEventListener("hashchange", done, { once: true });
            location.hash = hash;
        })""",
        f"#{view}?{urlencode(values, doseq=True)}",
    )
    return settled(page)


def settled(page):
    page.evaluate("new Promise((done) => setTimeout(done, 0))")
    page.wait_for_function("() => document.querySelector('#view').ariaBusy === 'false'")
    return page


def column(page, name, section="#table"):
    return page.locator(f'{section} td[data-column="{name}"]').all_text_contents()


def numbers(page, name, section="#table"):
    return [float(text.replace("−", "-")) for text in column(page, name, section)]


def shown(value, digits=2):
    return f"{value:z.{digits}f}".replace("-", "−")


def percent(chance):
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def assert_sound(page):
    """No markup got in, nothing is wider than the screen, and no figure is missing."""
    assert page.locator("img, body script:not([type]):not(:last-child)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not page.evaluate(
        "/NaN|undefined|\\bnull\\b|\\[object/.exec(document.querySelector('#view').innerHTML)"
    )
