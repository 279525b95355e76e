// A pressed button stays under the finger while the answer around it changes.

let held = null;

export function holdStill(element) {
  held = element;
}

/** Call this before each drawing. It scrolls by as much as the drawing moves the button, until the answer `isIn`. */
export function keepSteady(isIn) {
  const element = held;
  if (isIn) held = null;
  if (!element?.isConnected) return;
  const { top } = element.getBoundingClientRect();
  queueMicrotask(() => element.isConnected && scrollBy(0, element.getBoundingClientRect().top - top));
}
