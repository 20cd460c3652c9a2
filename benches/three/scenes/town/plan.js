// The town's grid of blocks.

/** Blocks along each side. */
export const SIDE = 40;
export const BLOCK = 54, WIDTH = SIDE * BLOCK;
