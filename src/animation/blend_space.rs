//! Weights for points on a line or a plane.

use glam::Vec2;

#[derive(Clone, Debug)]
pub struct BlendSpace {
    pub points: Vec<Vec2>,
    pub triangles: Vec<[usize; 3]>,
    /// The outline. If the points lie on one line, that is all there is.
    pub edges: Vec<[usize; 2]>,
}

impl BlendSpace {
    /// `points` are distinct, and at least one.
    pub fn new(points: Vec<Vec2>) -> Self {
        let sites: Vec<_> =
            points.iter().map(|point| delaunator::Point { x: point.x.into(), y: point.y.into() }).collect();
        let delaunator::Triangulation { triangles, mut hull, .. } = delaunator::triangulate(&sites);
        if !triangles.is_empty() || hull.len() == 1 {
            hull.push(hull[0]);
        }
        let edges = hull.windows(2).map(|pair| [pair[0], pair[1]]).collect();
        Self { points, triangles: triangles.as_chunks().0.to_vec(), edges }
    }

    /// The barycentric weights of the triangle that holds `at`, or else of the nearest place on the outline.
    pub fn weights(&self, at: Vec2) -> [(usize, f32); 3] {
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.points[corner] - at);
            let areas = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
            let total: f32 = areas.iter().sum();
            if total != 0.0 && areas.iter().all(|area| area / total >= 0.0) {
                return [0, 1, 2].map(|corner| (corners[corner], areas[corner] / total));
            }
        }
        let on_edge = |&[from, to]: &[usize; 2]| {
            let (start, edge) = (self.points[from], self.points[to] - self.points[from]);
            let along = ((at - start).dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
            (at.distance_squared(start + edge * along), [(from, 1.0 - along), (to, along), (to, 0.0)])
        };
        let nearest = self.edges.iter().map(on_edge).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map_or([(0, 1.0), (0, 0.0), (0, 0.0)], |nearest| nearest.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the weights put the blend.
    fn blended(points: &[[f32; 2]], at: [f32; 2]) -> [f32; 2] {
        let space = BlendSpace::new(points.iter().map(|&point| point.into()).collect());
        let weights = space.weights(at.into());
        assert!(weights.iter().all(|entry| entry.1 >= 0.0));
        assert!((weights.iter().map(|entry| entry.1).sum::<f32>() - 1.0).abs() < 1e-6);
        let place: Vec2 = weights.iter().map(|&(point, weight)| space.points[point] * weight).sum();
        ((place * 1000.0).round() / 1000.0).into()
    }

    #[test]
    fn a_plane_blends_inside_and_clamps_outside() {
        let diamond = [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
        assert_eq!(blended(&diamond, [0.2, -0.3]), [0.2, -0.3]);
        assert_eq!(blended(&diamond, [2.0, 2.0]), [0.5, 0.5]);
        assert_eq!(blended(&diamond, [-9.0, 0.0]), [-1.0, 0.0]);
    }

    #[test]
    fn a_line_blends_neighbours_in_any_order_and_a_point_is_itself() {
        let line = [[2.0, 0.0], [0.0, 0.0], [1.0, 0.0]];
        assert_eq!(blended(&line, [1.5, 3.0]), [1.5, 0.0]);
        assert_eq!(blended(&line, [-1.0, 0.0]), [0.0, 0.0]);
        let weights = BlendSpace::new(line.map(Vec2::from).into()).weights(Vec2::X * 1.5);
        assert!(weights.iter().all(|&(point, weight)| point != 1 || weight == 0.0));
        assert_eq!(blended(&[[1.0, 1.0]], [5.0, 0.0]), [1.0, 1.0]);
    }
}
