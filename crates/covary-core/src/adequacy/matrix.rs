//! The score: for each requirement, the most relations on any one input that satisfies it, as a share of k.

/// One source input.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Requirements, by number, each once.
    pub satisfies: Vec<u32>,
    /// How many distinct relations it is used with.
    pub relations: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Matrix {
    pub requirements: usize,
    pub rows: Vec<Row>,
}

impl Matrix {
    /// For each requirement, the first of the rows with the most relations that satisfy it.
    pub fn best_rows(&self) -> Vec<Option<usize>> {
        let mut best: Vec<Option<usize>> = vec![None; self.requirements];
        for (place, row) in self.rows.iter().enumerate().filter(|(_, row)| row.relations > 0) {
            for requirement in &row.satisfies {
                let known = &mut best[*requirement as usize];
                if known.is_none_or(|known| self.rows[known].relations < row.relations) {
                    *known = Some(place);
                }
            }
        }
        best
    }

    /// For each requirement, that row's number of relations.
    pub fn levels(&self) -> Vec<usize> {
        self.best_rows().into_iter().map(|row| row.map_or(0, |row| self.rows[row].relations)).collect()
    }

    pub fn score(&self, k: usize) -> f64 {
        score(self.levels(), k)
    }
}

pub(super) fn score(levels: impl IntoIterator<Item = usize>, k: usize) -> f64 {
    let (sum, count) = levels.into_iter().fold((0, 0), |(sum, count), level| (sum + level.min(k), count + 1));
    share(sum, count, k)
}

fn share(points: usize, requirements: usize, k: usize) -> f64 {
    if requirements == 0 { 1.0 } else { points as f64 / (requirements as f64 * k as f64) }
}

/// The score of a suite as it grows, one group at a time.
pub(super) struct Meter<'a> {
    matrix: &'a Matrix,
    k: usize,
    /// Groups in the suite, by row.
    pub used: Vec<usize>,
    levels: Vec<usize>,
    pub points: usize,
}

impl<'a> Meter<'a> {
    pub fn new(matrix: &'a Matrix, k: usize) -> Self {
        Self { matrix, k, used: vec![0; matrix.rows.len()], levels: vec![0; matrix.requirements], points: 0 }
    }

    pub fn add(&mut self, row: usize) {
        self.used[row] += 1;
        let level = self.used[row].min(self.k);
        for requirement in &self.matrix.rows[row].satisfies {
            let known = &mut self.levels[*requirement as usize];
            self.points += level.saturating_sub(*known);
            *known = level.max(*known);
        }
    }

    pub fn score(&self) -> f64 {
        share(self.points, self.matrix.requirements, self.k)
    }

    /// The points and the groups that using the row to the full would add.
    pub fn offer(&self, row: usize) -> (usize, usize) {
        let Row { satisfies, relations } = &self.matrix.rows[row];
        let top = self.k.min(*relations);
        let gain =
            satisfies.iter().map(|requirement| top.saturating_sub(self.levels[*requirement as usize])).sum();
        (gain, top.saturating_sub(self.used[row]))
    }
}
