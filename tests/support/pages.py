"""Reads a report's page as a reader without JavaScript would."""

from html.parser import HTMLParser

VOID = {"meta", "link", "img", "br", "path", "circle"}
SPACED = {"td", "th", "dt", "dd", "li", "p", "h1", "summary"}


class Node:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, attributes, []

    def all(self, tag=None, kind=None):
        """Descendants with this tag and this class."""
        found = []
        for child in self.children:
            if isinstance(child, Node):
                classes = child.attributes.get("class", "").split()
                if tag in (None, child.tag) and (kind is None or kind in classes):
                    found.append(child)
                found += child.all(tag, kind)
        return found

    def part(self, anchor):
        (found,) = [node for node in self.all() if node.attributes.get("id") == anchor]
        return found

    def _raw(self):
        inner = "".join(c if isinstance(c, str) else c._raw() for c in self.children)
        return f" {inner} " if self.tag in SPACED else inner

    @property
    def text(self):
        return " ".join(self._raw().split())

    @property
    def rows(self):
        return [row.text for body in self.all("tbody") for row in body.all("tr")]

    @property
    def pictures(self):
        return {image.attributes["alt"]: image.attributes["src"] for image in self.all("img")}


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Node("document", {})]

    def handle_starttag(self, tag, attributes):
        node = Node(tag, dict(attributes))
        self.open[-1].children.append(node)
        if tag not in VOID:
            self.open.append(node)

    def handle_endtag(self, tag):
        if tag not in VOID:
            assert self.open.pop().tag == tag, f"</{tag}> closes something else"

    def handle_data(self, data):
        self.open[-1].children.append(data)


def read_page(path):
    """Fails unless the page is valid UTF-8 and its tags nest."""
    parser = Parser()
    parser.feed(path.read_text(encoding="utf-8"))
    (document,) = parser.open
    return document
