// Keeps the address short, and in the reader's own time zone.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const address = new URL(location);
if (zone && (address.searchParams.get("zone") ?? "UTC") !== zone) {
  address.searchParams.set("zone", zone);
  location.replace(address);
}

document.getElementById("filters").addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

// On a phone the filters would fill the first screen.
const filtering = document.getElementById("filtering");
const narrow = matchMedia("(max-width: 40rem)");
const fold = () => (filtering.open = !narrow.matches || "narrowed" in filtering.dataset);
narrow.addEventListener("change", fold);
fold();
