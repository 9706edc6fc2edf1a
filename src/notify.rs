//! Group-chat robots and JSON endpoints.

/// The form of a notification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// The run's summary with its events.
    Json,
    /// A DingTalk robot.
    Dingtalk,
    /// A WeCom robot.
    Wecom,
    /// A Feishu or Lark robot.
    Feishu,
    /// A Slack webhook.
    Slack,
}
