//! The geometry of a blend space: a Delaunay triangulation of its points, which turns any position into blend weights.
//!
//! A blend space with one axis is the special case in which all the points lie on a line.

use glam::Vec2;

/// The points of a blend space, and how they are joined.
#[derive(Clone, Debug)]
pub struct BlendTriangulation {
    /// In the units of the blend space's axes.
    pub points: Vec<Vec2>,
    /// Each triangle is three indices into `points`. There are no triangles if the points lie on one line.
    pub triangles: Vec<[usize; 3]>,
    /// The edges of the convex hull, as indices into `points`. If the points lie on one line, these join neighbours.
    pub hull_edges: Vec<[usize; 2]>,
}

/// How much one point of a blend space contributes to a blend.
#[derive(Clone, Copy, Debug)]
pub struct BlendWeight {
    /// An index into the triangulation's `points`.
    pub point: usize,
    /// From 0 to 1.
    pub weight: f32,
}

/// The point of one hull edge that is closest to some position.
struct EdgeProjection {
    edge: [usize; 2],
    /// 0 at the edge's first end, and 1 at its second.
    fraction: f32,
    distance_squared: f32,
}

impl BlendTriangulation {
    /// There must be at least one point, and no two may coincide.
    pub fn new(points: Vec<Vec2>) -> Self {
        let sites: Vec<_> =
            points.iter().map(|point| delaunator::Point { x: point.x.into(), y: point.y.into() }).collect();
        let delaunator::Triangulation { triangles, mut hull, .. } = delaunator::triangulate(&sites);
        // Close the hull into a loop, unless it is a line. A lone point gets an edge to itself.
        if !triangles.is_empty() || hull.len() == 1 {
            hull.push(hull[0]);
        }
        let hull_edges = hull.windows(2).map(|pair| [pair[0], pair[1]]).collect();
        let (triangles, _remainder) = triangles.as_chunks::<3>();
        Self { points, triangles: triangles.to_vec(), hull_edges }
    }

    /// The three points to blend at `position`. Their weights sum to 1.
    ///
    /// Inside a triangle the weights are barycentric coordinates. A position outside every triangle is first moved to
    /// the closest point of the hull, and the third weight is then 0.
    pub fn weights(&self, position: Vec2) -> [BlendWeight; 3] {
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.points[corner] - position);
            // Each corner's weight is in proportion to the signed area between `position` and the opposite side.
            let areas = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
            let total: f32 = areas.iter().sum();
            let is_inside = total != 0.0 && areas.iter().all(|area| area / total >= 0.0);
            if is_inside {
                return [0, 1, 2].map(|corner| BlendWeight { point: corners[corner], weight: areas[corner] / total });
            }
        }
        let projections = self.hull_edges.iter().map(|&edge| self.project(position, edge));
        match projections.min_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared)) {
            Some(EdgeProjection { edge: [from, to], fraction, .. }) => [
                BlendWeight { point: from, weight: 1.0 - fraction },
                BlendWeight { point: to, weight: fraction },
                BlendWeight { point: to, weight: 0.0 },
            ],
            // A hull always has an edge, so this arm only avoids a panic.
            None => [1.0, 0.0, 0.0].map(|weight| BlendWeight { point: 0, weight }),
        }
    }

    fn project(&self, position: Vec2, edge: [usize; 2]) -> EdgeProjection {
        let [start, end] = edge.map(|point| self.points[point]);
        let along = end - start;
        // The edge of a lone point has no length.
        let length_squared = along.length_squared().max(1e-12);
        let fraction = ((position - start).dot(along) / length_squared).clamp(0.0, 1.0);
        EdgeProjection { edge, fraction, distance_squared: position.distance_squared(start + along * fraction) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The average of `points` under the weights for `position`, rounded to three decimals.
    fn blended(points: &[[f32; 2]], position: [f32; 2]) -> [f32; 2] {
        let triangulation = BlendTriangulation::new(points.iter().map(|&point| point.into()).collect());
        let weights = triangulation.weights(position.into());
        assert!(weights.iter().all(|blend| blend.weight >= 0.0));
        let total: f32 = weights.iter().map(|blend| blend.weight).sum();
        assert!((total - 1.0).abs() < 1e-6);
        let average: Vec2 = weights.iter().map(|blend| triangulation.points[blend.point] * blend.weight).sum();
        ((average * 1000.0).round() / 1000.0).into()
    }

    #[test]
    fn a_plane_blends_inside_and_clamps_outside() {
        let diamond = [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
        assert_eq!(blended(&diamond, [0.2, -0.3]), [0.2, -0.3]);
        assert_eq!(blended(&diamond, [2.0, 2.0]), [0.5, 0.5]);
        assert_eq!(blended(&diamond, [-9.0, 0.0]), [-1.0, 0.0]);
    }

    #[test]
    fn a_line_blends_neighbours_in_any_order_and_a_lone_point_has_all_the_weight() {
        let line = [[2.0, 0.0], [0.0, 0.0], [1.0, 0.0]];
        assert_eq!(blended(&line, [1.5, 3.0]), [1.5, 0.0]);
        assert_eq!(blended(&line, [-1.0, 0.0]), [0.0, 0.0]);
        // The point with index 1 is at x = 0, so it is no neighbour of x = 1.5.
        let weights = BlendTriangulation::new(line.map(Vec2::from).into()).weights(Vec2::X * 1.5);
        assert!(weights.iter().all(|blend| blend.point != 1 || blend.weight == 0.0));
        assert_eq!(blended(&[[1.0, 1.0]], [5.0, 0.0]), [1.0, 1.0]);
    }
}
