import { call } from "../bridge";
import { settings } from "../state";

/** Sets values by their dotted keys. */
export async function changeSettings(values: Record<string, unknown>) {
  settings.value = await call("settings.set", { values });
}
