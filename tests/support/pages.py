_BROKEN_WORDS = """() => {
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/(?<!\\S)[\\p{L}\\d.]{2,14}(?!\\S)/gu)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def assert_readable(page):
    """Nothing sticks out of the window, and no ordinary word is broken over two lines."""
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert not (broken := page.evaluate(_BROKEN_WORDS)), broken
