/** Moves the focus among a container's buttons, round the ends. */
export function focusSibling(container: Element, by: number) {
  const items = [...container.querySelectorAll("button")];
  const next = items.at((items.indexOf(document.activeElement as HTMLButtonElement) + by) % items.length);
  next?.focus();
  return next;
}
