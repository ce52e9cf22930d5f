// The private copy in which a run worked.
import { FolderOpen } from "lucide-preact";
import { call } from "../bridge";
import { dotted, size, unmask } from "../format";
import type { Copy, IgnoredFile } from "../generated";
import { Button } from "../parts/button";
import { Facts } from "../parts/facts";
import { Note } from "../parts/note";
import { t } from "../text";
import { Paths } from "./paths";

export function CopyFacts({ copy }: { copy: Copy }) {
  const { kept, ignored } = copy;
  return (
    <section class="copy" data-testid="copy">
      <h3>{t("Its copy")}</h3>
      <Facts
        facts={[
          [t("Repository"), copy.repository],
          [
            t("Based on"),
            dotted(copy.base, copy.baseCommit.slice(0, 7), copy.stale && t("could not be fetched, so as last fetched")),
          ],
          [t("Place"), copy.way === "mounted" ? t("At the checkout’s own path") : t("At a path of its own")],
        ]}
      />
      {kept && (
        <Note tone="warn" id="kept">
          <span>{t("The copy is kept, since it holds work that the branch lacks: {0}", kept)}</span>
          <Button label={t("Open the folder")} onClick={() => call("window.openFolder", { path: kept })} />
        </Note>
      )}
      <Paths id="left-out" title={t("Left out of the copy")} paths={copy.leftOut} />
      {ignored && (
        <section class="paths" data-testid="ignored">
          <h3>{t("Written by the run, and ignored by git")}</h3>
          <ul>
            {ignored.map((file) => (
              <Ignored key={file.path} file={file} />
            ))}
          </ul>
        </section>
      )}
    </section>
  );
}

function Ignored({ file: { path, bytes, kept } }: { file: IgnoredFile }) {
  // The folder round it is opened, never the file: the run wrote that, and it may be a program.
  const open = (place: string) => call("window.openFolder", { path: place.replace(/[\\/][^\\/]+[\\/]?$/, "") });
  return (
    <li class="inline">
      <span class="spacer">
        <code>{unmask(path)}</code> <span class="soft">{size(bytes)}</span>
        <small class="soft">{kept ? unmask(kept) : t("Not kept")}</small>
      </span>
      {kept && <Button look="icon" icon={FolderOpen} label={t("Open the folder")} onClick={() => open(kept)} />}
    </li>
  );
}
