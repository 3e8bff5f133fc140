//! Typed reads of accessors: strided, quantised, sparse or all zero.

use anyhow::{Context, Result, bail};
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::validation::Checked;

use super::{Document, item};
use crate::io::limits;

/// Rows of `width` numbers.
pub struct Table {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Table {
    /// Each row as a vector; `fill` stands in for columns that the file leaves out.
    pub fn rows<const N: usize, T: From<[f32; N]>>(&self, fill: f32) -> Vec<T> {
        let row = |row: &[f32]| std::array::from_fn(|i| row.get(i).copied().unwrap_or(fill)).into();
        self.values.chunks_exact(self.width).map(row).collect()
    }
}

/// What one stored number is multiplied by.
pub fn normalising_factor(accessor: &Accessor) -> f32 {
    match accessor.component_type {
        Checked::Valid(kind) if accessor.normalized => match kind.0 {
            ComponentType::I8 => 1.0 / 127.0,
            ComponentType::U8 => 1.0 / 255.0,
            ComponentType::I16 => 1.0 / 32767.0,
            ComponentType::U16 => 1.0 / 65535.0,
            ComponentType::U32 | ComponentType::F32 => 1.0,
        },
        _ => 1.0,
    }
}

impl Document<'_> {
    /// Numbers that are not finite read as zero: files that every viewer shows have them.
    pub fn floats(&self, index: usize) -> Result<Table> {
        let factor = normalising_factor(item(&self.root.accessors, index, "accessor")?);
        let finite = |value: f64| Some(value as f32 * factor).filter(|value| value.is_finite()).unwrap_or(0.0);
        self.read(index, finite).map(|(width, values)| Table { width, values })
    }

    pub fn integers(&self, index: usize) -> Result<Vec<u32>> {
        Ok(self.read(index, |value| value as u32)?.1)
    }

    fn read<T: Copy + Default>(&self, index: usize, convert: impl Fn(f64) -> T) -> Result<(usize, Vec<T>)> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let (Checked::Valid(kind), Checked::Valid(shape)) = (accessor.component_type, accessor.type_) else {
            bail!("accessor {index} has an unknown type");
        };
        let (width, count) = (shape.multiplicity(), accessor.count.0 as usize);
        limits::DECODED.check(super::cost::numbers(&self.root, Some(index)) * size_of::<T>())?;
        let overrun = || format!("accessor {index} reaches outside its data; export it again");

        let mut values = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset.unwrap_or_default().0;
                let numbers = self.numbers(view.value(), offset, kind.0, width, count).with_context(overrun)?;
                let mut values = Vec::with_capacity(count * width);
                numbers.for_each(|number| values.push(convert(number)));
                values
            }
            None => vec![T::default(); count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let (rows, changed, count) = (&sparse.indices, &sparse.values, sparse.count.0 as usize);
            let Checked::Valid(row_kind) = rows.component_type else { bail!("accessor {index} has an unknown type") };
            let rows = self.numbers(rows.buffer_view.value(), rows.byte_offset.0, row_kind.0, 1, count);
            let changed = self.numbers(changed.buffer_view.value(), changed.byte_offset.0, kind.0, width, count);
            let mut changed = changed.with_context(overrun)?;
            for row in rows.with_context(overrun)? {
                let row = values.get_mut(row as usize * width..(row as usize + 1) * width).with_context(overrun)?;
                row.iter_mut().zip(&mut changed).for_each(|(value, new)| *value = convert(new));
            }
        }
        Ok((width, values))
    }

    /// `count` rows of `width` numbers from a view, or nothing if they are not all there.
    fn numbers(
        &self,
        view: usize,
        offset: u64,
        kind: ComponentType,
        width: usize,
        count: usize,
    ) -> Option<impl Iterator<Item = f64> + '_> {
        let bytes = self.views.get(view).ok()?.get(offset.try_into().ok()?..)?;
        let size = kind.size();
        let stride = self.root.buffer_views[view].byte_stride.map_or(0, |stride| stride.0).max(size * width);
        let needed = count.saturating_sub(1).checked_mul(stride)?.checked_add(size * width)?;
        (count == 0 || needed <= bytes.len()).then(move || {
            bytes.chunks(stride).take(count).flat_map(move |row| row.chunks_exact(size).take(width)).map(move |b| {
                match kind {
                    ComponentType::I8 => f64::from(b[0].cast_signed()),
                    ComponentType::U8 => f64::from(b[0]),
                    ComponentType::I16 => f64::from(i16::from_le_bytes([b[0], b[1]])),
                    ComponentType::U16 => f64::from(u16::from_le_bytes([b[0], b[1]])),
                    ComponentType::U32 => f64::from(u32::from_le_bytes([b[0], b[1], b[2], b[3]])),
                    ComponentType::F32 => f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
                }
            })
        })
    }
}
