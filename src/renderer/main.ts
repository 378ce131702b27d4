import './styles'
import './core/no-eval'
import { mount } from 'svelte'
import App from './App.svelte'
import { ignoreRepeats } from './core/repeats'
import { app } from './core/state.svelte'

ignoreRepeats(window)
// Each form has its own handler, and none leaves the page.
window.addEventListener('submit', (event) => event.preventDefault(), true)
app.connect()
mount(App, { target: document.body })
