// Bringing part of the page in line with a newer copy, touching only what differs. Nodes that stay keep
// their focus and typed text, and an image whose address is the same is not drawn again.
// Elements are matched by id where they have one. Those marked data-keep belong to a script.

export function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data && !isSelected(node)) node.data = fresh.data;
  } else if (!node.hasAttribute("data-keep") && !node.isEqualNode(fresh)) {
    copyAttributes(node, fresh);
    morphChildren(node, fresh);
  }
}

function isSelected(node) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(node, true);
}

function copyAttributes(element, fresh) {
  for (const name of element.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

const kind = (node) => `${node.nodeName}#${node.id ?? ""}`;

function morphChildren(parent, fresh) {
  const wanted = [...fresh.childNodes];
  const unused = new Map(wanted.map((node) => [kind(node), []]));
  for (const node of parent.childNodes) unused.get(kind(node))?.push(node);
  const matches = wanted.map((node) => unused.get(kind(node)).shift());

  const kept = new Set(matches);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  let cursor = parent.firstChild;
  wanted.forEach((node, index) => {
    const match = matches[index];
    // Moving an element would take its focus away, so text that is in its way moves instead.
    while (match?.nodeType === Node.ELEMENT_NODE && cursor?.nodeType === Node.TEXT_NODE) {
      cursor = cursor.nextSibling;
      parent.append(cursor.previousSibling);
    }
    if (match && match === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(match ?? node, cursor);
    if (match) morph(match, node);
  });
}
