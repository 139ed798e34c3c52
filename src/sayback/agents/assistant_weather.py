"""The assistant's weather tool. Weather data by Open-Meteo.com (CC BY 4.0), free for non-commercial use."""

from typing import Any, Literal

from sayback import ToolError, tool
from sayback.settings import Settings

_SKIES = {
    0: "clear",
    1: "mostly clear",
    2: "partly cloudy",
    3: "overcast",
    **dict.fromkeys((45, 48), "foggy"),
    **dict.fromkeys((51, 53, 55), "drizzling"),
    **dict.fromkeys((56, 57, 66, 67), "icy, with freezing rain"),
    **dict.fromkeys((61, 63, 65), "raining"),
    **dict.fromkeys((71, 73, 75, 77, 85, 86), "snowing"),
    **dict.fromkeys((80, 81, 82), "showery"),
    95: "stormy, with thunder",
    **dict.fromkeys((96, 99), "stormy, with thunder and hail"),
}
_COUNTRY_CODES = {"uk": "gb", "usa": "us", "america": "us", "britain": "gb"}


class WeatherSettings(Settings):
    geocoding_url: str = "https://geocoding-api.open-meteo.com/v1/search"
    forecast_url: str = "https://api.open-meteo.com/v1/forecast"


@tool(
    ask={"city": "For which city?"},
    examples=[
        "what's the weather",
        "what's the weather like",
        "what's the forecast",
        "what's the temperature outside",
        "tell me the temperature",
        "how hot is it",
        "how cold is it",
        "is it warm or chilly",
        "is it raining",
        "is it going to snow",
        "is it sunny or cloudy",
        "is it windy",
        "what's it like outside",
        "do I need an umbrella",
        "do I need a coat",
    ],
    timeout_s=10,
)
async def get_weather(city: str, unit: Literal["celsius", "fahrenheit"] | None = None) -> str:
    """Give the current weather in a city.

    Args:
        city: Its name, with the state or country if the caller gave one, such as "Paris, Texas".
        unit: Only if the caller asks for one. Otherwise the city's own is used.
    """
    settings = WeatherSettings.load()
    place = await _find(settings.geocoding_url, city)
    american = place.get("country_code") == "US"
    unit = unit or ("fahrenheit" if american else "celsius")
    forecast = await _get(
        settings.forecast_url,
        latitude=place["latitude"],
        longitude=place["longitude"],
        current="temperature_2m,weather_code,wind_speed_10m",
        temperature_unit=unit,
        wind_speed_unit="mph" if american else "kmh",
    )
    now = forecast["current"]
    where = ", ".join(filter(None, [place["name"], place.get("admin1" if american else "country")]))
    degrees = f"{round(now['temperature_2m'])} degrees {unit.title()}".replace("-", "minus ")
    sky = f" and {_SKIES[now['weather_code']]}" if now["weather_code"] in _SKIES else ""
    wind = f"{round(now['wind_speed_10m'])} {'miles' if american else 'kilometres'} an hour"
    return f"In {where}, it's {degrees}{sky} right now. The wind is {wind}."


async def _find(url: str, city: str) -> dict[str, Any]:
    """The service knows only bare names, so a state or country after one is matched here."""
    words = city.replace(",", " ").split()
    for end in range(len(words), max(0, len(words) - 3), -1):
        name, region = " ".join(words[:end]), " ".join(words[end:]).lower().replace(".", "")
        places: list[dict[str, Any]] = (await _get(url, name=name, count=20)).get("results", [])
        for place in places:
            regions = {place.get(key, "").lower() for key in ("admin1", "country", "country_code")}
            if not region or _COUNTRY_CODES.get(region, region) in regions:
                return place
        if places and region.startswith("and "):
            raise ToolError("Please ask me about one place at a time.")
        if places:
            raise ToolError(
                f"I found {name}, but not in {' '.join(words[end:])}. Try the full state or country."
            )
    raise ToolError(f"I couldn't find a place called {city}.")


async def _get(url: str, **query: str | float) -> Any:
    import aiohttp

    try:
        async with aiohttp.request("GET", url, params=query, raise_for_status=True) as response:
            return await response.json()
    except aiohttp.ClientError:
        raise ToolError("Sorry, I can't reach the weather service right now.") from None
