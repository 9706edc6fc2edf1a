//! One restaurant's web research, from what is stored to what must be written.

use chrono::Utc;

use super::worker::{Done, Worker, contain_panic};
use crate::domain::failure::{DatabaseError, Failure, Stage};
use crate::gateway::{Context, Demands};
use crate::store::{DuePlace, ReviewUpdate, StoredReviews, Subject};

impl Worker {
    pub(super) async fn review(&self, place: &DuePlace) -> Done {
        let subject = Subject::Reviews { place_id: place.id.clone() };
        let mut done = Done::default();
        let mut update = None;
        match contain_panic(Stage::WebSearch, self.update_reviews(place, &subject, &mut update)).await {
            Ok(()) => done.changes.resolved.push(subject),
            Err(failure) => done.log(subject, &failure),
        }
        done.changes.reviews.extend(update);
        done
    }

    /// Leaves in `update` what is worth storing even if it fails: pages that were paid for, unless a summary would be lost.
    async fn update_reviews(
        &self,
        due: &DuePlace,
        subject: &Subject,
        update: &mut Option<ReviewUpdate>,
    ) -> Result<(), Failure> {
        let unreadable = |error: DatabaseError| error.into_failure(Stage::WebSearch);
        let store = &self.storage.store;
        let restaurant = store.restaurant(&due.id).await.map_err(unreadable)?;
        let (Some(reviewer), Some(restaurant)) = (&self.services.reviewer, restaurant) else { return Ok(()) };
        let place = restaurant.into_place();
        let stale_before = self.options.reviews_refresh_after.before(self.criteria.started_at);
        let model_replies_from = self.after_refusal(subject, due.has_failed).await.map_err(unreadable)?;
        let context = Context::new(Demands { facts_from: Some(stale_before), model_replies_from, spares_quota: false });

        let mut stored = store.reviews(&due.id).await.map_err(unreadable)?;
        let (checked_at, pages) = match &stored {
            Some(fresh) if fresh.checked_at >= stale_before => (fresh.checked_at, fresh.pages.clone()),
            _ => (Utc::now(), reviewer.find_pages(&place, &context).await?),
        };
        let to_store = |reviews, changed| Some(ReviewUpdate { place_id: due.id.clone(), reviews, changed });
        let summarised_with = reviewer.edition();
        let is_summarised =
            stored.as_ref().is_some_and(|old| old.has_pages(&pages) && old.summarised_with == summarised_with);
        let has_summary = stored.as_ref().is_some_and(|old| old.summary.is_some());
        let mut new = StoredReviews { checked_at, pages, summarised_with: None, summary: None };
        if summarised_with.is_some() && !is_summarised && !new.pages.is_empty() {
            if !has_summary {
                *update = to_store(new.clone(), true);
            }
            new.summary = reviewer.summarise(&place, &new.pages, &context).await?;
            new.summarised_with.clone_from(&summarised_with);
        }
        // A summary and the pages that it quotes give way only to a new summary.
        *update = match stored.take_if(|old| new.summary.is_none() && (has_summary || old.has_pages(&new.pages))) {
            Some(old) => {
                let summarised_with = summarised_with.or(old.summarised_with);
                to_store(StoredReviews { checked_at, summarised_with, ..old }, false)
            }
            None => to_store(new, true),
        };
        Ok(())
    }
}
