// The server carries out a repeated form once. But the second click of a double click may land on the
// next page's button, such as Rerun where Cancel was, and the API page's calls carry no key.
document.addEventListener(
  'click',
  (event) => {
    if (event.detail > 1 && event.target.closest('form[method=post] button:not([type=button]), .execute')) {
      event.preventDefault()
      event.stopPropagation()
    }
  },
  true,
)
