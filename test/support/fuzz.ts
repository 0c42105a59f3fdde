/** A longer or another run is asked for with FUZZ_SEED, and with FUZZ_SCALE, which multiplies every count. */
export const SEED = Number(process.env.FUZZ_SEED ?? 20270103);
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

export const scaled = (count) => Math.ceil(count * SCALE);

/** The options for `fc.assert`. */
export const runs = (count) => ({ seed: SEED, numRuns: scaled(count) });
