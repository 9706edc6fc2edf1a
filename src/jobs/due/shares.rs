//! How new rows, refreshes and censuses share the month's searches.
//!
//! Each may spend all that is left, except what the others still want of their own shares. So none starves, and a share
//! that is not wanted is anyone's.

use crate::domain::failure::DatabaseError;
use crate::services::gateway::{Balance, Claims};
use crate::store::{Purpose, Store};

const PURPOSES: [Purpose; 3] = [Purpose::NewRows, Purpose::Refresh, Purpose::Census];

/// At ten places a call, 60% keeps a list of six times the quota fresh.
fn percent(purpose: Purpose) -> u64 {
    match purpose {
        Purpose::NewRows => 25,
        Purpose::Refresh => 60,
        Purpose::Census => 15,
    }
}

/// Adds what a database's lists and censuses have spent in a month, and what all but `except` want.
pub async fn add_claims(
    claims: &mut Claims,
    store: &Store,
    month: &str,
    except: Option<&str>,
) -> Result<(), DatabaseError> {
    for share in store.share_uses(month).await? {
        let (at, wanted) =
            (share.purpose as usize, if Some(share.input.as_str()) == except { 0 } else { share.wanted });
        claims.used[at] = claims.used[at].saturating_add(share.calls);
        claims.wanted[at] = claims.wanted[at].saturating_add(wanted);
    }
    Ok(())
}

/// One month's searches, as they stand.
#[derive(Clone, Copy)]
pub struct Shares {
    balance: Balance,
    used: [u64; 3],
    wanted: [u64; 3],
}

impl Shares {
    /// With what every list and census wants, here and in other databases, except the one called `name`.
    pub async fn read(store: Option<&Store>, name: &str, month: &str, balance: Balance) -> Result<Self, DatabaseError> {
        let [mut claims, _] = balance.elsewhere;
        if let Some(store) = store {
            add_claims(&mut claims, store, month, Some(name)).await?;
        }
        Ok(Self { balance, used: claims.used, wanted: claims.wanted })
    }

    pub fn wanting(mut self, purpose: Purpose, searches: u64) -> Self {
        self.wanted[purpose as usize] = self.wanted(purpose).saturating_add(searches);
        self
    }

    pub fn wanted(&self, purpose: Purpose) -> u64 {
        self.wanted[purpose as usize]
    }

    /// The searches that `purpose` must leave to the others.
    pub fn held_back_from(&self, purpose: Purpose) -> u64 {
        let unspent =
            |of: Purpose| (self.balance.cap.saturating_mul(percent(of)) / 100).saturating_sub(self.used[of as usize]);
        let others = PURPOSES.into_iter().filter(|other| *other != purpose);
        let held: u64 = others.map(|other| unspent(other).min(self.wanted(other))).sum();
        // Where less is left than all the shares, as after another database's calls, each shrinks alike.
        let all = (held + unspent(purpose)).max(1);
        held.min((u128::from(held) * u128::from(self.balance.left()) / u128::from(all)) as u64)
    }

    pub fn room_for(&self, purpose: Purpose) -> u64 {
        self.balance.left() - self.held_back_from(purpose)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rooms(used: [u64; 3], elsewhere: u64, wanted: [u64; 3]) -> [u64; 3] {
        let balance = Balance { cap: 100, used: used.iter().sum::<u64>() + elsewhere, elsewhere: Default::default() };
        PURPOSES.map(|purpose| Shares { balance, used, wanted }.room_for(purpose))
    }

    #[test]
    fn each_keeps_what_it_wants_of_its_share_and_the_rest_is_anyones() {
        assert_eq!(rooms([0; 3], 0, [0; 3]), [100; 3]);
        assert_eq!(rooms([0; 3], 0, [999; 3]), [25, 60, 15]);
        assert_eq!(rooms([0; 3], 0, [999, 10, 4]), [86, 71, 65]);
        assert_eq!(rooms([86, 0, 0], 0, [999, 10, 4])[0], 0);
    }

    #[test]
    fn a_short_month_is_shared_in_proportion_and_its_last_search_is_not_stuck() {
        assert_eq!(rooms([0; 3], 80, [999; 3]), [5, 12, 3]);
        assert_eq!(rooms([0; 3], 99, [999; 3]), [1; 3]);
    }
}
