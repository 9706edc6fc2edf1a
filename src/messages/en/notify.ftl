notifier-bad-url = ENRICH_NOTIFY_URL must be an http or https URL. Copy the robot's whole webhook address
notifier-refused = the robot answered with error { $code }: { $words }
notifier-no-confirmation = the reply does not confirm the message; check --notify-format
notifier-too-many = the robot has had too many messages, and takes more in a few minutes
notifier-check-url = check ENRICH_NOTIFY_URL and --notify-format, and that the robot is still in its group
notifier-check-secret = check ENRICH_NOTIFY_SECRET and this machine's clock
notifier-check-keyword = in the robot's security settings, add `enrich` to its keywords
notifier-check-address = in the robot's security settings, allow this machine's IP address
