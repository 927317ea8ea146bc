//! Rotations as quaternions.

/// x, y, z and w.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation(pub [f64; 4]);

impl Rotation {
    pub fn euler([x, y, z]: [f64; 3]) -> Self {
        let about = |axis: usize, degrees: f64| {
            let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
            let mut parts = [0.0, 0.0, 0.0, cos];
            parts[axis] = sin;
            Self(parts)
        };
        about(1, y).after(about(0, x)).after(about(2, z))
    }

    /// The rotation that applies `first` and then this one.
    pub fn after(self, first: Self) -> Self {
        let [ax, ay, az, aw] = self.0;
        let [bx, by, bz, bw] = first.0;
        Self([
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by + ay * bw + az * bx - ax * bz,
            aw * bz + az * bw + ax * by - ay * bx,
            aw * bw - ax * bx - ay * by - az * bz,
        ])
    }

    pub fn apply(self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let [ax, ay, az, aw] = self.0;
        let twice = [2.0 * (ay * z - az * y), 2.0 * (az * x - ax * z), 2.0 * (ax * y - ay * x)];
        [
            x + aw * twice[0] + ay * twice[2] - az * twice[1],
            y + aw * twice[1] + az * twice[0] - ax * twice[2],
            z + aw * twice[2] + ax * twice[1] - ay * twice[0],
        ]
    }

    /// A quaternion and its negation are one rotation. This is the one of the two that is nearer to `other`.
    pub fn facing(self, other: Self) -> Self {
        let dot: f64 = self.0.iter().zip(other.0).map(|(a, b)| a * b).sum();
        if dot < 0.0 { Self(self.0.map(|part| -part)) } else { self }
    }
}
