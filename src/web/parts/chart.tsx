const WIDTH = 1000;
const HEIGHT = 100;
/** So that a few bars stay bars, and do not become slabs. */
const FEWEST_SLOTS = 14;

export interface Bar {
  label: string;
  /** Stacked from the bottom up. `style` is a class of the stylesheet. */
  parts: { value: number; style: string; title: string }[];
  href?: string;
  /** Drawn fainter than the others. */
  faint?: boolean;
}

interface ChartProps {
  name: string;
  bars: Bar[];
  format(value: number): string;
}

/** The first round number that is at least `value`, and whose half is round too. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

/** Only the bars are SVG, and stretch to fit. The labels are HTML, so they keep their size on any screen. */
export function BarChart({ name, bars, format }: ChartProps) {
  const top = ceiling(
    Math.max(0, ...bars.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0))) || 2,
  );
  const slot = WIDTH / Math.max(1, bars.length);
  const width = 0.74 * Math.min(slot, WIDTH / FEWEST_SLOTS);
  const draw = ({ parts, href, faint }: Bar, index: number) => {
    let y = HEIGHT;
    const rects = parts
      .filter(({ value }) => value > 0)
      .map(({ value, style, title }) => {
        const height = (HEIGHT * value) / top;
        y -= height;
        const x = (index + 0.5) * slot - width / 2;
        return (
          <rect
            class={style}
            x={x.toFixed(2)}
            y={y.toFixed(2)}
            width={width.toFixed(2)}
            height={height.toFixed(2)}
          >
            <title>{title}</title>
          </rect>
        );
      });
    return href ? (
      <a href={href} class={faint ? "faint" : undefined} tabindex={-1}>
        {rects}
      </a>
    ) : (
      rects
    );
  };
  return (
    <div class="chart">
      <div class="y-axis" aria-hidden="true">
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>0</span>
      </div>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" role="img" aria-label={name}>
        <path d={`M0 0H${WIDTH}M0 ${HEIGHT / 2}H${WIDTH}M0 ${HEIGHT}H${WIDTH}`} />
        {bars.map(draw)}
      </svg>
      <div class="x-axis" aria-hidden="true">
        <span>{bars[0]?.label}</span>
        {bars.length > 1 && <span>{bars.at(-1)?.label}</span>}
      </div>
    </div>
  );
}
