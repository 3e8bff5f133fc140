//! A fully connected layer of a neural network: a matrix and a bias, laid out for SIMD.

use multiversion::multiversion;

/// Outputs are summed in groups of this many, whose running sums fill half of SSE's registers.
const LANES: usize = 32;
/// One number for each output of a group.
type OutputGroup = [f32; LANES];

#[derive(Debug)]
pub struct DenseLayer<const INPUTS: usize, const OUTPUTS: usize> {
    /// For each group of outputs in turn: a column of their biases, and then a column of their weights for each input.
    /// The last group is padded with zeros.
    columns: Vec<OutputGroup>,
}

impl<const INPUTS: usize, const OUTPUTS: usize> DenseLayer<INPUTS, OUTPUTS> {
    const COLUMNS_PER_GROUP: usize = INPUTS + 1;

    /// Reads the layer from `numbers`, which hold, for each output in turn, its bias and then its weights.
    pub fn read(numbers: &mut impl Iterator<Item = f32>) -> Self {
        let mut columns = vec![OutputGroup::default(); OUTPUTS.div_ceil(LANES) * Self::COLUMNS_PER_GROUP];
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
fn weighted_sums(columns: &[OutputGroup], inputs: &[f32]) -> OutputGroup {
    let mut sums = columns[0];
    for (weights, &input) in columns[1..].iter().zip(inputs) {
        for lane in 0..LANES {
            sums[lane] += weights[lane] * input;
        }
    }
    sums
}
