"""The review pages on loopback, and an analyst who uses them with no JavaScript."""

import re
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import lxml.html

from sourcemark.web import server


@contextmanager
def served(workspace):
    with server.opened(workspace, 0) as review:
        thread = threading.Thread(target=review.run)
        thread.start()
        try:
            yield review
        finally:
            review.server.should_exit = True
            thread.join()


def signed(review, path):
    """A page's address with the token in it, and the root of all the pages."""
    root, _, token = review.address.partition("/?")
    return f"{root}{path}{'&' if '?' in path else '?'}{token}", root


class Page:
    def __init__(self, response):
        self.status, self.url = response.status_code, str(response.url)
        self.tree = lxml.html.fromstring(response.text)
        self.text = words(self.tree.find(".//main"))

    def rows(self):
        return [[words(cell) for cell in row] for row in self.tree.xpath("//tbody/tr")]

    def links(self, start):
        return [each for each in self.tree.xpath("//main//a/@href") if each.startswith(start)]

    def field(self, name):
        return self.tree.xpath("//input[@name=$name]/@value", name=name)[0]


def words(element):
    return re.sub(r"\s+", " ", element.text_content()).strip()


class Analyst:
    def __init__(self, review, name="Analyst A"):
        self.name = name
        self.origin = f"http://{urlsplit(review.address).netloc}"
        self.http = httpx.Client(
            base_url=self.origin, follow_redirects=True, trust_env=False, verify=False, timeout=120
        )
        self.http.headers["X-Sourcemark-Token"] = review.address.partition("token=")[2]

    def open(self, address, **query):
        return Page(self.http.get(address, params=query or None))

    def follow(self, page, text):
        return self.open(page.tree.xpath("//a[contains(., $text)]/@href", text=text)[0])

    def finding(self, q, nth=0, **filters):
        return self.open(self.open("/findings", q=q, **filters).links("/findings/")[nth])

    def send(self, page, **fields):
        """Fill in the page's first form that makes a change, and send it."""
        form = page.tree.xpath("//form[@method='post']")[0]
        filled = dict(form.form_values()) | fields
        return Page(self.http.post(form.action, data=filled, headers={"Origin": self.origin}))

    def decide(self, page, choice, **fields):
        return self.send(page, **{"choice": choice, "by": self.name, "reason": "Checked"} | fields)

    def queue(self, **query):
        return [(row[0], row[2]) for row in self.open("/queue", **query).rows()]


def keys(page, *pressed):
    """Presses keys in a browser, of which the last leads to another page."""
    with page.expect_navigation():
        for key in pressed:
            page.keyboard.press(key)


def follow(page, selector):
    with page.expect_navigation():
        page.locator(selector).first.click()


def sign(page, reason="Checked", form="#decide", by="Analyst A"):
    page.locator(f"{form} textarea").fill(reason)
    if by:
        page.locator(form).get_by_label("Your name").fill(by)
    follow(page, f"{form} button")
