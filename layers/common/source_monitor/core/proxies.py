"""The proxies that the operator has configured, by name."""

from pydantic import SecretStr, TypeAdapter, ValidationError

from source_monitor.core.context import Context
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import ConfigurationFaultError

_PROXIES = TypeAdapter(dict[str, SecretStr])


def proxy_url(context: Context, name: str | None) -> str | None:
    """Looks up a proxy by name. An unknown name raises, since a direct request could expose what the proxy hides."""
    if name is None:
        return None
    proxies = context.settings.proxies
    if arn := context.resources.proxies_secret_arn:
        try:
            proxies = proxies | _PROXIES.validate_json(context.secrets.text(arn))
        except ValidationError:
            raise ConfigurationFaultError(
                Cause.PROXY, "The proxies secret is not a JSON object of names and URLs."
            ) from None
    if name not in proxies:
        raise ConfigurationFaultError(Cause.PROXY, f"No proxy named {name!r} is configured.")
    return proxies[name].get_secret_value()
