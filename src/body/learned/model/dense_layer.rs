//! A fully connected layer of a neural network: a matrix and a bias, laid out for SIMD.

use half::bf16;
use multiversion::multiversion;

/// Outputs are summed in groups of twice this many, whose running sums fill half of AVX2's registers.
const PAIRS: usize = 32;
const LANES: usize = 2 * PAIRS;

/// One weight for each output of a group. Weights stay in bfloat16, since reading them takes most of the time. The low
/// halves of the words are the weights of the first `PAIRS` outputs, and the high halves are those of the rest.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Column([u32; PAIRS]);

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
                columns[group * Self::COLUMNS_PER_GROUP + column].0[lane % PAIRS] |=
                    u32::from(number.to_bits()) << (16 * (lane / PAIRS));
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
            group.copy_from_slice(&sums.as_flattened()[..group.len()]);
        }
        outputs
    }
}

/// The outputs of one group, from its `columns`: the biases, and then the weights of each input. The function is
/// compiled for several instruction sets, and the processor decides at run time which is used.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn weighted_sums(columns: &[Column], inputs: &[f32]) -> [[f32; PAIRS]; 2] {
    let mut low_sums = columns[0].0.map(low_half);
    let mut high_sums = columns[0].0.map(high_half);
    for (Column(weights), &input) in columns[1..].iter().zip(inputs) {
        for pair in 0..PAIRS {
            low_sums[pair] += low_half(weights[pair]) * input;
            high_sums[pair] += high_half(weights[pair]) * input;
        }
    }
    [low_sums, high_sums]
}

/// The bfloat16 in the low half of `word`. A bfloat16 is the top half of an `f32`, so one shift converts it.
#[inline(always)]
fn low_half(word: u32) -> f32 {
    f32::from_bits(word << 16)
}

/// The bfloat16 in the high half of `word`.
#[inline(always)]
fn high_half(word: u32) -> f32 {
    f32::from_bits(word & 0xffff_0000)
}
