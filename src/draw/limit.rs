//! Refusing a drawing that is too large.

use crate::Result;
use crate::limits::Limit;

/// Refuses a count over one of the limits on drawings, and says what helps.
pub(super) fn check_limit(limit: Limit, count: u64) -> Result<()> {
    const ADVICE: &str = "reduce the models with `raywright mesh simplify`, or show less of the scene";
    limit.check(count).map_err(|refusal| refusal.reworded(|over_limit| format!("{over_limit}; {ADVICE}")))
}
