//! These transitions take a comment from draft to delivery.

use std::path::Path;

use super::comments::Comment;
use super::session::Session;
use crate::model::Name;

impl Session {
    pub fn comments(&self) -> &[Comment] {
        &self.comments.list
    }

    pub fn has_sent_comments(&self) -> bool {
        self.comments.list.iter().any(|comment| comment.is_sent)
    }

    /// Returns the number that the draft gets.
    pub fn add_comment(&mut self, comment: Comment) -> u64 {
        self.comments.numbered += 1;
        self.comments.list.push(Comment { id: self.comments.numbered, ..comment });
        self.comments.numbered
    }

    /// With no numbers, all of them go.
    pub fn drop_comments(&mut self, numbers: &[u64]) -> Vec<Comment> {
        self.comments
            .list
            .extract_if(.., |comment| numbers.is_empty() || numbers.contains(&comment.id))
            .collect()
    }

    /// Returns how many now wait for the model.
    pub fn send_comments(&mut self) -> usize {
        for comment in &mut self.comments.list {
            comment.is_sent = true;
        }
        self.comments.list.len()
    }

    pub fn take_sent_comments(&mut self) -> Vec<Comment> {
        self.comments.list.extract_if(.., |comment| comment.is_sent).collect()
    }

    /// Drops what its comments quote of these files, and the held requests that show their diffs.
    pub fn forget_texts(&mut self, is_meant: &dyn Fn(&Path) -> bool) {
        let is_named = |name: &Option<Name>| name.as_ref().is_some_and(|name| is_meant(&name.0));
        let comments = self.comments.list.iter_mut().filter(|comment| is_named(&comment.path));
        for passage in comments.filter_map(|comment| comment.passage.as_mut()) {
            passage.drop_text();
        }
        self.approvals.held.retain(|request| !request.grounds.iter().any(|ground| is_named(&ground.path)));
    }

    /// The turn had ended, and goes on with this message. A harness may hand that back as a prompt.
    pub fn go_on_with(&mut self, message: &str) {
        self.turn.is_running = true;
        self.expect_prompt(crate::model::Scheduled::new(message, false));
    }
}
