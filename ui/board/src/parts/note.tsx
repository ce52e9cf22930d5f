import { Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";

export function Note({ tone, id, children }: { tone?: "warn" | "bad"; id?: string; children: ComponentChildren }) {
  return (
    <div class="note" data-tone={tone} data-testid={id} role={tone === "bad" ? "alert" : undefined}>
      {tone ? <TriangleAlert /> : <Info />}
      {children}
    </div>
  );
}
