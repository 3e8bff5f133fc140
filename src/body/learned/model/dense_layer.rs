//! A fully connected layer of a neural network: a matrix and a bias, laid out for SIMD.

use half::bf16;
use multiversion::multiversion;

/// Outputs are summed in groups of this many, whose running sums fill half of SSE's registers.
const LANES: usize = 32;
/// One weight for each output of a group. Weights stay in bfloat16, since reading them takes most of the time.
type Column = [bf16; LANES];

#[derive(Debug)]
pub struct DenseLayer<const INPUTS: usize, const OUTPUTS: usize> {
    /// For each group of outputs in turn: a column of their biases, and then a column of their weights for each input.
    /// The last group is padded with zeros.
    columns: Vec<Column>,
}

impl<const INPUTS: usize, const OUTPUTS: usize> DenseLayer<INPUTS, OUTPUTS> {
    const COLUMNS_PER_GROUP: usize = INPUTS + 1;

    /// Reads the layer from `numbers`, which hold, for each output in turn, its bias and then its weights.
    pub fn read(numbers: &mut impl Iterator<Item = bf16>) -> Self {
        let mut columns = vec![Column::default(); OUTPUTS.div_ceil(LANES) * Self::COLUMNS_PER_GROUP];
        for output in 0..OUTPUTS {
            let group = output / LANES;
            let lane = output % LANES;
            for (column, number) in numbers.take(Self::COLUMNS_PER_GROUP).enumerate() {
                columns[group * Self::COLUMNS_PER_GROUP + column][lane] = number;
            }
        }
        Self { columns }
    }

    /// Multiplies `inputs` by the matrix and adds the bias. No activation function is applied.
    pub fn apply(&self, inputs: &[f32]) -> [f32; OUTPUTS] {
        debug_assert_eq!(inputs.len(), INPUTS);
        let mut outputs = [0.0; OUTPUTS];
        for (group, columns) in outputs.chunks_mut(LANES).zip(self.columns.chunks_exact(Self::COLUMNS_PER_GROUP)) {
            let sums = weighted_sums(columns, inputs);
            group.copy_from_slice(&sums[..group.len()]);
        }
        outputs
    }
}

/// The outputs of one group, from its `columns`: the biases, and then the weights of each input. The function is
/// compiled both with and without AVX2, and the processor decides at run time which is used.
#[multiversion(targets("x86_64+avx2"))]
fn weighted_sums(columns: &[Column], inputs: &[f32]) -> [f32; LANES] {
    let mut sums = columns[0].map(widen);
    for (weights, &input) in columns[1..].iter().zip(inputs) {
        for lane in 0..LANES {
            sums[lane] += widen(weights[lane]) * input;
        }
    }
    sums
}

/// A bfloat16 is the top half of an `f32`. `bf16::to_f32` also tests for NaN, which would slow the loop down.
#[inline(always)]
fn widen(number: bf16) -> f32 {
    f32::from_bits(u32::from(number.to_bits()) << 16)
}
