"""Tells AWS's "slow down" from its other errors, since it passes by itself."""

from botocore.exceptions import ClientError
from pynamodb.exceptions import PynamoDBException

from source_monitor.adapters.aws.batches import IncompleteBatchError

_CODES = {
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "SlowDown",
    "ThrottlingException",
    # The reasons that a cancelled transaction gives.
    "ProvisionedThroughputExceeded",
    "ThrottlingError",
}


def is_throttling(error: BaseException | None) -> bool:
    if isinstance(error, PynamoDBException):
        reasons = getattr(error.cause, "cancellation_reasons", ())
        return any(reason and reason.code in _CODES for reason in reasons) or is_throttling(error.cause)
    if isinstance(error, ClientError):
        return error.response.get("Error", {}).get("Code") in _CODES
    # A batch that is throttled in part succeeds, and hands the rest back.
    return isinstance(error, IncompleteBatchError)
