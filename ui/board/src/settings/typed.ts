// What has been typed in Settings and not saved. It outlives the page, and the window.
import { signal } from "@preact/signals";
import { save, saved, type Typed } from "../saved";

/** The key of the setting that the user is being taken to. */
export const sought = signal<string | null>(null);

export function keepTyped(path: string, typed: Typed) {
  save({ typed: { ...saved.value.typed, [path]: typed } });
}

/** Forgets a setting's typing, or that of all the settings below a key. */
export function dropTyped(path: string) {
  const all = Object.entries(saved.value.typed);
  const others = all.filter(([key]) => !`${key}.`.startsWith(`${path}.`));
  if (others.length < all.length) save({ typed: Object.fromEntries(others) });
}

/** The fields of a form, such as the one that adds to a list. Without a key, set empties it. */
export function formOf(list: string) {
  const name = `${list}.new`;
  const values = () => saved.value.forms[name] ?? {};
  const set = (key?: string, text = "") => {
    const { [name]: _, ...others } = saved.value.forms;
    return save({ forms: key ? { ...others, [name]: { ...values(), [key]: text } } : others });
  };
  return [values(), set] as const;
}
