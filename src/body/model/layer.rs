//! A matrix and a bias, laid out for SIMD.

use multiversion::multiversion;

/// Outputs are summed this many at a time, which fills half of SSE's registers.
const BLOCK: usize = 32;
type Block = [f32; BLOCK];

#[derive(Debug)]
pub struct Layer<const INPUTS: usize, const OUTPUTS: usize> {
    /// For each block of outputs, the bias and then a weight for each input.
    blocks: Vec<Block>,
}

impl<const INPUTS: usize, const OUTPUTS: usize> Layer<INPUTS, OUTPUTS> {
    /// Takes, for each output, its bias and then its weights.
    pub fn read(numbers: &mut impl Iterator<Item = f32>) -> Self {
        let mut blocks = vec![Block::default(); OUTPUTS.div_ceil(BLOCK) * (INPUTS + 1)];
        for (index, number) in numbers.take(OUTPUTS * (INPUTS + 1)).enumerate() {
            let (output, column) = (index / (INPUTS + 1), index % (INPUTS + 1));
            blocks[output / BLOCK * (INPUTS + 1) + column][output % BLOCK] = number;
        }
        Self { blocks }
    }

    pub fn apply(&self, inputs: &[f32]) -> [f32; OUTPUTS] {
        debug_assert_eq!(inputs.len(), INPUTS);
        let mut outputs = [0.0; OUTPUTS];
        for (outputs, blocks) in outputs.chunks_mut(BLOCK).zip(self.blocks.chunks_exact(INPUTS + 1)) {
            outputs.copy_from_slice(&weigh(blocks, inputs)[..outputs.len()]);
        }
        outputs
    }
}

/// `blocks` are the biases, and then the weights of each input.
#[multiversion(targets("x86_64+avx2"))]
fn weigh(blocks: &[Block], inputs: &[f32]) -> Block {
    let mut sums = blocks[0];
    for (weights, &input) in blocks[1..].iter().zip(inputs) {
        for lane in 0..BLOCK {
            sums[lane] += weights[lane] * input;
        }
    }
    sums
}
