"""How robots share out work while the service is away: routes, the auction, and the learned policy."""

FALLBACKS = ("fleet", "auction", "plan")  # The values of `SiteSettings.fallback`.
