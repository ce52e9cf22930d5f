export type Segment = [kind: "ok" | "warn" | "bad" | "other" | "due" | "accent", amount: number];

export const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);

interface BarsProps {
  label: string;
  columns: Segment[][];
  onPoint: (index: number | null) => void;
}

/** Stacked columns. The smallest amount above zero stays visible. */
export function Bars({ label, columns, onPoint }: BarsProps) {
  const most = Math.max(...columns.map((column) => sum(column.map(([, amount]) => amount))));
  const point = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    onPoint(Math.min(Math.floor(((event.clientX - left) / width) * columns.length), columns.length - 1));
  };
  return (
    <div class="bars" role="img" aria-label={label} onPointerMove={point} onPointerLeave={() => onPoint(null)}>
      {columns.map((column, index) => (
        <span key={index}>
          {column.map(
            ([kind, amount]) =>
              amount > 0 && <i key={kind} class={kind} style={{ height: `${(amount / most) * 100}%` }} />,
          )}
        </span>
      ))}
    </div>
  );
}
