"""What a route is given."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from sayback.call.admission import Admission
from sayback.call.limits import Allowance
from sayback.web.settings import ServerSettings

if TYPE_CHECKING:
    from sayback.call import Runtime


@dataclass(frozen=True)
class Services:
    runtime: Runtime
    settings: ServerSettings
    admission: Admission
    public_tickets: Allowance = field(default_factory=lambda: Allowance(per_second=5, burst=50))


async def _services(connection: HTTPConnection) -> Services:
    services: Services = connection.app.state.services
    return services


Served = Annotated[Services, Depends(_services)]
