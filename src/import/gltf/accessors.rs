//! Reading glTF accessors, which are typed arrays in buffer views.
//!
//! An accessor is a list of elements, such as VEC3s, each made of components, such as `u16`s. Its data may be
//! interleaved with other data, quantised to integers, patched by a sparse list of changes, or absent and so all zero.

use anyhow::{Context, Result, bail};
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::validation::Checked;

use super::{GltfFile, checked_item, cost};
use crate::io::limits;

/// An accessor's decoded contents.
pub struct AccessorData<T> {
    /// The number of components in each element, such as 3 for a VEC3.
    pub components: usize,
    /// The components of each element in turn.
    pub values: Vec<T>,
}

impl AccessorData<f32> {
    /// Each element as a vector of `N` components. `fill` stands in for any that the file leaves out, such as the alpha
    /// of an RGB colour.
    pub fn to_vectors<const N: usize, V: From<[f32; N]>>(&self, fill: f32) -> Vec<V> {
        let to_vector = |element: &[f32]| std::array::from_fn(|i| element.get(i).copied().unwrap_or(fill)).into();
        self.values.chunks_exact(self.components).map(to_vector).collect()
    }
}

/// The factor that maps a normalised accessor's integers onto 0..1 or -1..1. For any other accessor it is 1.
pub fn normalising_factor(accessor: &Accessor) -> f32 {
    match accessor.component_type {
        Checked::Valid(component_type) if accessor.normalized => match component_type.0 {
            ComponentType::I8 => 1.0 / 127.0,
            ComponentType::U8 => 1.0 / 255.0,
            ComponentType::I16 => 1.0 / 32767.0,
            ComponentType::U16 => 1.0 / 65535.0,
            ComponentType::U32 | ComponentType::F32 => 1.0,
        },
        _ => 1.0,
    }
}

/// Where a list of elements is stored, and in what form.
struct ElementLayout {
    view: usize,
    /// The start of the first element within the view.
    byte_offset: u64,
    component_type: ComponentType,
    /// The number of components in each element.
    components: usize,
    /// The number of elements.
    count: usize,
}

impl GltfFile<'_> {
    /// Reads accessor `index` as floats. A number that is not finite reads as zero, since files that other viewers show
    /// do contain them.
    pub fn read_floats(&self, index: usize) -> Result<AccessorData<f32>> {
        let factor = normalising_factor(checked_item(&self.root.accessors, index, "accessor")?);
        self.read_accessor(index, |stored| {
            let value = stored as f32 * factor;
            if value.is_finite() { value } else { 0.0 }
        })
    }

    /// Reads accessor `index` as vertex indices.
    pub fn read_indices(&self, index: usize) -> Result<Vec<u32>> {
        Ok(self.read_accessor(index, |stored| stored as u32)?.values)
    }

    /// Reads accessor `index`, passing each component to `convert` as an `f64`, which holds any component type exactly.
    fn read_accessor<T: Copy + Default>(&self, index: usize, convert: impl Fn(f64) -> T) -> Result<AccessorData<T>> {
        let accessor = checked_item(&self.root.accessors, index, "accessor")?;
        let (Checked::Valid(component_type), Checked::Valid(element_type)) = (accessor.component_type, accessor.type_)
        else {
            bail!("accessor {index} has an unknown type");
        };
        let component_type = component_type.0;
        let components = element_type.multiplicity();
        let count = accessor.count.0 as usize;
        limits::DECODED.check(cost::component_count(&self.root, Some(index)) * size_of::<T>())?;
        let overrun = || format!("accessor {index} reaches outside its data; export it again");

        let mut values = match accessor.buffer_view {
            Some(view) => {
                let byte_offset = accessor.byte_offset.unwrap_or_default().0;
                let layout = ElementLayout { view: view.value(), byte_offset, component_type, components, count };
                let stored = self.stored_components(layout).with_context(overrun)?;
                let mut values = Vec::with_capacity(count * components);
                values.extend(stored.map(&convert));
                values
            }
            None => vec![T::default(); count * components],
        };

        // A sparse accessor has two more lists: the indices of the elements to replace, and their replacements.
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(index_type) = sparse.indices.component_type else {
                bail!("accessor {index} has an unknown type");
            };
            let replaced_elements = self.stored_components(ElementLayout {
                view: sparse.indices.buffer_view.value(),
                byte_offset: sparse.indices.byte_offset.0,
                component_type: index_type.0,
                components: 1,
                count: sparse.count.0 as usize,
            });
            let replacements = self.stored_components(ElementLayout {
                view: sparse.values.buffer_view.value(),
                byte_offset: sparse.values.byte_offset.0,
                component_type,
                components,
                count: sparse.count.0 as usize,
            });
            let mut replacements = replacements.with_context(overrun)?;
            for element in replaced_elements.with_context(overrun)? {
                let start = element as usize * components;
                let old_values = values.get_mut(start..start + components).with_context(overrun)?;
                for (value, replacement) in old_values.iter_mut().zip(&mut replacements) {
                    *value = convert(replacement);
                }
            }
        }
        Ok(AccessorData { components, values })
    }

    /// Every component that `layout` describes, in order, or `None` if they are not all inside the view.
    fn stored_components(&self, layout: ElementLayout) -> Option<impl Iterator<Item = f64> + '_> {
        let ElementLayout { view, byte_offset, component_type, components, count } = layout;
        let view_bytes = self.views.get(view).ok()?;
        let bytes = view_bytes.get(usize::try_from(byte_offset).ok()?..)?;
        let component_bytes = component_type.size();
        let element_bytes = component_bytes * components;
        let stride = self.root.buffer_views[view].byte_stride.map_or(0, |stride| stride.0).max(element_bytes);
        // The last element need not be padded out to a whole stride.
        let needed_bytes = count.saturating_sub(1).checked_mul(stride)?.checked_add(element_bytes)?;
        if count > 0 && needed_bytes > bytes.len() {
            return None;
        }
        let elements = bytes.chunks(stride).take(count);
        let stored = elements.flat_map(move |element| element.chunks_exact(component_bytes).take(components));
        Some(stored.map(move |bytes| decode_component(component_type, bytes)))
    }
}

/// The number in `bytes`, which hold one little-endian component.
fn decode_component(component_type: ComponentType, bytes: &[u8]) -> f64 {
    match component_type {
        ComponentType::I8 => f64::from(bytes[0].cast_signed()),
        ComponentType::U8 => f64::from(bytes[0]),
        ComponentType::I16 => f64::from(i16::from_le_bytes([bytes[0], bytes[1]])),
        ComponentType::U16 => f64::from(u16::from_le_bytes([bytes[0], bytes[1]])),
        ComponentType::U32 => f64::from(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
        ComponentType::F32 => f64::from(f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
    }
}
